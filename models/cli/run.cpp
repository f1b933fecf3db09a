// pool-check run
//
// The program searches itself, and takes its options from the environment. So each option here
// sets the variable of the same meaning.
#include <fmt/format.h>

#include <cstdlib>
#include <memory>
#include <random>

#include "cli/commands.hpp"
#include "cli/options.hpp"
#include "cli/run_build.hpp"
#include "cli/run_trace.hpp"
#include "frontends/testkit/order_table.hpp"
#include "report/expectation.hpp"
#include "support/table.hpp"

namespace poolproof::cli {
namespace {

using check::detail::Settings;

constexpr const char* run_examples =
    R"(Flags after `--` go to the compilers and the linker. $CC compiles *.c, and $CXX the rest.

Examples:
  pool-check run main.cpp                     Every schedule with at most 2 preemptions
  pool-check run a.c b.c --bound none         Every schedule
  pool-check run main.cpp --fuzz --runs 5000  A sample, for a larger program
  pool-check run main.cpp --arg 3 -- -Iinclude -std=c++17)";

constexpr const char* compiler_flag = "--compiler-flag";

struct RunOptions : report::CommonOptions {
  Sources sources;
  Words arguments;
  std::string out;
  int jobs = 1;
  bool all_steps = false;
};

report::Verdict verdict_of(check::Verdict verdict) {
  constexpr std::array verdicts{report::Verdict::holds, report::Verdict::sampled,
                                report::Verdict::violated, report::Verdict::inconclusive};
  return verdicts.at(static_cast<std::size_t>(verdict));
}

report::Result result_of(const check::Result& found, const Settings& settings) {
  report::Result result{.verdict = verdict_of(found.verdict),
                        .complete = found.verdict == check::Verdict::holds,
                        .executions = found.executions};
  if (found.passed()) result.status = report::Status::expected;
  if (found.verdict == check::Verdict::violated) {
    result.status = report::Status::unexpected;
    result.violated = {found.property};
  }
  const check::Options& options = settings.options;
  if (settings.mode == check::Mode::explore) {
    result.bound = options.bound;
    result.coverage = report::bound_text(options.bound);
  } else {
    result.coverage = fmt::format("{}, seed {}", counted(found.executions, "run"), options.seed);
    result.extra["seed"] = options.seed;
  }
  const std::string model = options.memory_model == check::MemoryModel::rc11 ? "rc11" : "sc";
  result.coverage += ", " + model;
  Words sentences = found.caveats;
  if (!found.cause.empty()) sentences.insert(sentences.begin(), found.cause);
  result.note = printable(fmt::format("{}", fmt::join(sentences, " ")));
  result.extra["caveats"] = found.caveats;
  report::add_search_fields(result, "native", model, found.states);
  if (options.weaken && found.passed()) {
    result.extra["orders"] = check::detail::rows_of(found.orders);
    result.details = check::detail::table_of(found.orders) + '\n';
  }
  result.extra["timeouts"] = std::string(options.timeouts == check::Timeouts::any ? "any" : "idle");
  return result;
}

/// As the other subcommands have them, where neither an option nor a variable says otherwise.
Settings settle_defaults(const RunOptions& options) {
  const auto suggest = [](const char* variable, const std::string& value) {
    const char* const set = std::getenv(variable);
    if (set == nullptr || *set == '\0') setenv(variable, value.c_str(), 1);
  };
  unsetenv("POOLPROOF_REPLAY");
  suggest("POOLPROOF_TIME_LIMIT", "none");
  suggest("POOLPROOF_MEMORY_LIMIT", "4G");
  suggest("POOLPROOF_JOBS", std::to_string(options.jobs));
  if (check::detail::with_environment({}).mode == check::Mode::fuzz) {
    suggest("POOLPROOF_SEED", std::to_string(std::random_device()()));
  }
  return check::detail::with_environment({});
}

class ProgramRun {
 public:
  explicit ProgramRun(const RunOptions& options)
      : options_(options),
        settings_(settle_defaults(options)),
        name_(printable(std::filesystem::path(options.sources.files.front()).stem().string())) {
    const double seconds = settings_.options.time_limit.count();
    if (options.time_limit || std::isfinite(seconds)) {
      budget_ = Budget(options.time_limit.value_or(seconds));
    }
  }

  report::Status run() {
    const Words& files = options_.sources.files;
    report::prepare(options_.outputs, {files.begin(), files.end()},
                    possible_program_traces(options_.out, name_));
    try {
      const ScratchFolder folder;
      search(build_program(options_.sources, folder, settings_.options.jobs, budget_));
    } catch (const BadInput& error) {
      report_.errors.emplace_back(error.what());
    }
    return report::publish(report_, options_.outputs,
                           report_.results.empty() ? "" : report_.results.front().details);
  }

 private:
  void search(const Built& built) {
    const Budget clock;
    check::Result found{.cause = fmt::format("The compilation reached {}.", Budget::cause())};
    if (built.program) {
      Command program{options_.arguments};
      program.words.insert(program.words.begin(), *built.program);
      found = ask_program(std::move(program), budget_);
      report_.build.tools["program's compiler"] = built.version;
    }
    report::Result& result = report_.results.emplace_back(result_of(found, settings_));
    result.subject = name_;
    result.variant = built.family;
    result.seconds = clock.seconds_used();
    if (found.verdict == check::Verdict::violated) add_trace(found.trace, *built.program, result);
  }

  void add_trace(const checker::Trace& trace, const std::filesystem::path& program,
                 report::Result& result) {
    const report::TraceFile file{
        .name = name_,
        .scenario = fmt::format("{}\n{}", fmt::join(options_.sources.files, "\n"),
                                fmt::join(options_.sources.flags, " ")),
        .variant = result.variant,
        .trace = trace,
        .program = {{options_.arguments, check::detail::replay_environment()}}};
    const auto steps = options_.all_steps ? report::Steps::all : report::Steps::eventful;
    result.details = report::counterexample(file, steps, report::terminal_width());
    try {
      result.traces.push_back(save_program_trace(file, program, options_.out));
      result.details += directions_to(file, result.traces.back());
    } catch (const BadInput& error) {
      report_.add_unsaved(error);
    }
    result.details += '\n';
  }

  const RunOptions& options_;
  Settings settings_;
  std::string name_;
  Budget budget_;
  report::Report report_{.program = "pool-check"};
};

/// Sets the variable, unless the value is bad.
void set_variable(const std::string& flag, std::string_view variable, const std::string& value) {
  const auto settings = check::detail::all_settings();
  const auto setting = std::ranges::find(settings, variable, &check::detail::Setting::variable);
  Settings tried;
  apply(*setting, flag, value, tried);
  setenv(setting->variable, value.c_str(), 1);
}

void add_search_options(CLI::App& command) {
  const auto add = [&](const char* flag, const char* type, const char* variable, const char* help) {
    const auto set = [=](const std::string& value) { set_variable(flag, variable, value); };
    return report::add_value(command, flag, type, set, help);
  };
  const auto add_flag = [&](const char* flag, const char* variable, const char* value,
                            const char* help) {
    command.add_flag_callback(flag, [=] { set_variable(flag, variable, value); }, help);
  };
  add("--bound", "N|none", "POOLPROOF_BOUND", "Preemptions (default: 2)");
  add("--memory-model", "rc11|sc", "POOLPROOF_MEMORY_MODEL",
      "An atomic may show any store that C++ allows (the default), or only the latest");
  add_flag("--weaken", "POOLPROOF_WEAKEN", "1", "If it passes, find which memory orders it needs");
  add("--timeouts", "any|idle", "POOLPROOF_TIMEOUTS",
      "A time-out may fire at any step (the default), or only when no thread can go on");
  add_flag("--fuzz", "POOLPROOF_MODE", "fuzz", "Sample schedules, with no bound");
  add("--runs", "N", "POOLPROOF_RUNS", "How many to sample (default: 10,000)");
  add("--seed", "N", "POOLPROOF_SEED", "Default: a new one, always printed");
  add_flag("--leaks", "POOLPROOF_LEAKS", "1", "Report a block that nothing points to at the end");
  add("--trust", "NAME", "POOLPROOF_TRUST",
      "Let code whose name has this part run unseen; may be repeated")
      ->delimiter(',')
      ->multi_option_policy(CLI::MultiOptionPolicy::Join);
  add("--stack", "SIZE", "POOLPROOF_STACK", "For each thread (default: 400K)");
  add("--heap", "SIZE", "POOLPROOF_HEAP", "For each thread (default: 3M)");
  add("--memory-limit", "SIZE", "POOLPROOF_MEMORY_LIMIT", "For the search's cache (default: 4G)");
  add_reduction_flags(command, [names = std::make_shared<Words>()](const std::string& name) {
    names->push_back(name);
    set_variable("--no-" + name, "POOLPROOF_DISABLED", fmt::format("{}", fmt::join(*names, ",")));
  });
}

}  // namespace

std::vector<std::string> with_compiler_flags_named(const std::vector<std::string>& arguments) {
  if (arguments.empty() || arguments.front() != "run") return arguments;
  Words named;
  bool past_options = false;
  for (const std::string& argument : arguments) {
    if (past_options) {
      named.insert(named.end(), {compiler_flag, argument});
    } else if (argument == "--" && named.back() != "--arg") {
      past_options = true;
    } else {
      named.push_back(argument);
    }
  }
  return named;
}

report::Action define_run(CLI::App& command) {
  const auto options = std::make_shared<RunOptions>();
  report::add_value(command, "sources", "", options->sources.files, "C and C++ files")->required();
  add_search_options(command);
  report::add_value(command, "--arg", "TEXT", options->arguments,
                    "An argument for `main`; may be repeated")
      ->allow_extra_args(false);
  command.add_option(compiler_flag, options->sources.flags)->allow_extra_args(false)->group("");
  command.add_flag("--all-steps", options->all_steps, "Show uneventful steps too");
  add_out_and_jobs(command, options->out, options->jobs);
  report::add_common_flags(command, *options);
  command.footer(run_examples);
  return [options, &command] {
    if (command.count("--jobs") > 0) unsetenv("POOLPROOF_JOBS");
    return ProgramRun(*options).run();
  };
}

}  // namespace poolproof::cli
