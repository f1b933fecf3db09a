// What the three programs' command lines have in common. CLI11 is slow to compile, so each program
// includes this in one translation unit.
#pragma once

#include <CLI/CLI.hpp>
#include <cmath>
#include <csignal>
#include <cstdint>
#include <functional>
#include <iostream>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "report/output.hpp"
#include "report/result.hpp"
#include "support/budget.hpp"
#include "support/text.hpp"

namespace poolproof::report {

/// What a command does once its arguments have been read.
using Action = std::function<Status()>;

struct CommonOptions {
  std::optional<double> time_limit;
  Outputs outputs;
};

/// An option whose value the help calls `type`. `target` is a variable, or a function of the text.
template <class Target>
CLI::Option* add_value(CLI::App& command, const std::string& name, const std::string& type,
                       Target&& target, const std::string& help) {
  if constexpr (std::is_invocable_v<Target, std::string>) {
    return command.add_option_function<std::string>(name, target, help)->type_name(type);
  } else {
    return command.add_option(name, target, help)->type_name(type);
  }
}

/// Its words come one to each use, or with commas between.
inline CLI::Option* add_list(CLI::App& command, const std::string& name, const std::string& type,
                             std::vector<std::string>& words, const std::string& help) {
  CLI::Option* const option = add_value(command, name, type, words, help + "; may be repeated");
  return option->delimiter(',')->allow_extra_args(false);
}

/// A target that sets `value` by the place of its word among the names. It is some `kind` of thing.
template <class Enum>
auto choice(Enum& value, const char* kind, std::span<const std::string_view> names) {
  return [=, &value](const std::string& word) { value = Enum(pick(kind, word, names)); };
}

template <class Number>
CLI::Validator within(Number least, Number most) {
  return CLI::Range(least, most).description("");
}

inline void add_output_flags(CLI::App& command, Outputs& outputs) {
  add_value(command, "--json", "FILE", outputs.json,
            "Write the report as JSON; - is the standard output");
  add_value(command, "--junit", "FILE", outputs.junit, "Write it as JUnit XML");
  add_value(command, "--markdown", "FILE", outputs.markdown, "Write its summary as Markdown");
}

inline void add_html_flag(CLI::App& command, Outputs& outputs) {
  add_value(command, "--html", "FOLDER", outputs.html,
            "Write a static site, with a page for each counterexample");
}

inline void add_common_flags(CLI::App& command, CommonOptions& options) {
  const auto set_limit = [&options](double seconds) {
    if (!std::isfinite(seconds) || seconds <= 0) {
      throw CLI::ValidationError("--time-limit", "must be a number of seconds above 0");
    }
    options.time_limit = seconds;
  };
  command
      .add_option_function<double>("--time-limit", set_limit, "Stop the whole run after this long")
      ->type_name("SECONDS");
  add_output_flags(command, options.outputs);
}

/// `seed` keeps its value unless one is given.
inline void add_seed_option(CLI::App& command, std::uint64_t& seed) {
  const auto set_seed = [&seed](const std::string& text) {
    const auto number = whole_number<std::uint64_t>(text);
    if (!number) throw CLI::ValidationError("--seed", "must be a whole number from 0 to 2^64 - 1");
    seed = *number;
  };
  add_value(command, "--seed", "N", set_seed, "Default: a new one, always printed");
}

/// A program's main(): adds --version, reads the arguments, catches Ctrl-C and runs the action.
/// Bad input and a failed write give exit status 2, and any other exception 3.
inline int run_program(CLI::App& app, std::vector<std::string> arguments, const Action& action) {
  const Build build = this_build();
  app.set_version_flag("--version",
                       app.get_name() + ' ' + build.version + " (" + build.commit + ')');
  const auto complain = [&](const std::string& message, Status status) {
    std::cerr << app.get_name() << ": " << printable(message) << '\n';
    return static_cast<int>(status);
  };
  std::signal(SIGXFSZ, SIG_IGN);  // A write past `ulimit -f` then fails as any other does.
  int status = 0;
  try {
    std::ranges::reverse(arguments);  // CLI11 takes them from the back.
    app.parse(arguments);
    catch_interrupts();
    status = static_cast<int>(action());
  } catch (const CLI::Success& request) {
    status = app.exit(request);
  } catch (const CLI::ParseError& error) {
    status = complain(std::string(error.what()) + "; see --help", Status::bad_input);
  } catch (const BadInput& error) {
    status = complain(error.what(), Status::bad_input);
  } catch (const std::exception& error) {
    status = complain(error.what(), Status::undecided);
  }
  if (standard_output_is_whole()) return status;
  return complain("cannot write to the standard output", Status::bad_input);
}

struct Subcommand {
  const char* name;
  const char* description;
  Action (*define)(CLI::App&);  ///< Adds its options, and returns what it then does.
};

struct Program {
  const char* name;
  const char* description;
  std::span<const Subcommand> subcommands;
  const char* footer;
  const char* usual = nullptr;  ///< The subcommand that is meant if none is named.
};

/// The same for a program with subcommands.
inline int run_program(const Program& program, std::vector<std::string> arguments) {
  CLI::App app(program.description, program.name);
  std::map<std::string, Action> actions;
  for (const auto& [name, description, define] : program.subcommands) {
    actions[name] = define(*app.add_subcommand(name, description));
  }
  app.require_subcommand(1)->footer(program.footer);
  const std::string first = arguments.empty() ? "" : arguments.front();
  const bool asks_program = first == "-h" || first == "--help" || first == "--version";
  if (program.usual != nullptr && !asks_program && !actions.contains(first)) {
    arguments.insert(arguments.begin(), program.usual);
  }
  const auto run_chosen = [&] { return actions.at(app.get_subcommands().front()->get_name())(); };
  return run_program(app, std::move(arguments), run_chosen);
}

}  // namespace poolproof::report
