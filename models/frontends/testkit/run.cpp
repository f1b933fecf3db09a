// Keeps a search apart from the test or the program that asks for it.
#include <fmt/core.h>
#include <sys/prctl.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <stdexcept>

#include <poolproof/check/search.hpp>

#include "frontends/testkit/front_end.hpp"
#include "frontends/testkit/schedule.hpp"
#include "frontends/testkit/search.hpp"
#include "frontends/testkit/settings.hpp"
#include "frontends/testkit/verdict.hpp"
#include "frontends/testkit/wire.hpp"
#include "support/files.hpp"
#include "support/jobs.hpp"
#include "support/progress.hpp"
#include "support/symbols.hpp"
#include "support/table.hpp"
#include "support/text.hpp"

namespace poolproof::check {
namespace detail {
namespace {

Result search_in_child(const Request& request) {
  if (!instrumented()) static_variables();  // Read once, and not in every child.
  const double seconds = request.options.time_limit.count();
  JobEnd end;
  ProgressLine progress;
  const auto show = [&](std::size_t /*ended*/, std::uint64_t executions) {
    const std::string text = "searching, " + counted(executions, "execution");
    const char* const file = std::getenv("POOLPROOF_PROGRESS");  // `pool-check` has the terminal.
    file != nullptr ? write_file(file, text) : progress.show(text);
  };
  run_jobs({.count = 1,
            .run = [&](auto, WorkCounter& work) { return pack(search_here(request, work)); },
            .on_end = [&](auto, const JobEnd& how) { end = how; },
            .on_progress = show,
            .grace_seconds = std::clamp(seconds, 1.0, 10.0)},
           Budget(seconds));
  if (end.output) return unpack(*end.output);
  const char* const advice =
      instrumented()
          ? ""
          : " A body must not exit, loop with no checked operation, or use real threads and locks.";
  return inconclusive(fmt::format("The search {}.{}", end.failure, advice));
}

Result search_or_replay(const Request& request) {
  const char* const word = std::getenv("POOLPROOF_REPLAY");
  if (word == nullptr || *word == '\0') return search_in_child(request);
  const std::optional<Schedule> schedule = from_word(word);
  if (!schedule) return inconclusive("POOLPROOF_REPLAY is not as a failed search gave it.");
  return schedule->search == request.identity.name ? replay_here(request, *schedule)
                                                   : search_in_child(request);
}

std::string own_arguments() {
  std::ifstream words("/proc/self/cmdline");
  std::string word;
  std::getline(words, word, '\0');  // The program's name.
  std::string arguments;
  while (std::getline(words, word, '\0')) {
    arguments += (arguments.empty() ? "" : " ") + shell_word(word);
  }
  return arguments;
}

}  // namespace

bool instrumented() { return front_end != nullptr; }

[[gnu::noinline]] int run_program(const Body& body) {
  constexpr int violated = 1;
  constexpr int bad_input = 2;
  constexpr int undecided = 3;
  try {
    const auto [mode, options] = with_environment({});
    const Identity identity{whole_program, own_arguments()};
    const char* const file = std::getenv("POOLPROOF_RESULT");  // If `pool-check` is asking.
    if (file != nullptr) prctl(PR_SET_PDEATHSIG, SIGKILL);
    catch_interrupts();
    const Result result =
        search_or_replay({body, mode, options, identity, __builtin_frame_address(0)});
    if (file != nullptr) {
      write_file(file, pack(result));
    } else if (std::fputs(result.report.c_str(), stdout) < 0 || std::fflush(stdout) != 0) {
      throw BadInput("cannot write to the standard output");
    }
    if (result.passed()) return EXIT_SUCCESS;
    return result.verdict == Verdict::violated ? violated : undecided;
  } catch (const BadInput& error) {
    fmt::print(stderr, "{}: {}\n", program_invocation_short_name, error.what());
    return bad_input;
  }
}

}  // namespace detail

[[gnu::noinline]] Result run(const Body& body, Mode mode, const Options& options,
                             const Identity& identity) {
  if (detail::searching()) throw std::logic_error("a search cannot start another");
  detail::Settings settings;
  try {
    settings = detail::with_environment({mode, options});
  } catch (const BadInput& error) {
    return detail::wrong_option(error.what());
  }
  Result result = detail::search_or_replay(
      {body, settings.mode, settings.options, identity, __builtin_frame_address(0)});
  result.memory_model = settings.options.memory_model;
  return result;
}

}  // namespace poolproof::check
