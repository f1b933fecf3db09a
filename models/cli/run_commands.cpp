#include "cli/run_commands.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <fstream>
#include <iostream>

#include "frontends/testkit/wire.hpp"
#include "report/output.hpp"
#include "report/trace_file.hpp"
#include "support/process.hpp"

namespace poolproof::cli {
namespace {

/// Runs in a child process.
Ended run_command(const Command& command, const Pace& pace, const Budget& budget) try {
  for (const auto& [name, value] : command.environment) setenv(name.c_str(), value.c_str(), 1);
  Process process(command.words, "", Process::Errors::with_output);
  std::optional<std::string> output = process.exchange("", budget, pace.grace_seconds);
  if (!output) return {};
  return {process.finish() == 0 ? Ended::How::well : Ended::How::badly, std::move(*output)};
} catch (const BadInput&) {
  return {Ended::How::unstarted};
}

}  // namespace

std::vector<Ended> run_commands(const std::vector<Command>& commands, const Pace& pace,
                                const Budget& budget) {
  std::vector<Ended> ends(commands.size());
  ProgressLine progress;
  const auto run = [&](std::size_t index, WorkCounter& /*work*/) {
    const Ended ended = run_command(commands[index], pace, budget);
    return static_cast<char>(ended.how) + ended.output;
  };
  const auto on_end = [&](std::size_t index, const JobEnd& end) {
    if (end.output) {
      ends[index] = {static_cast<Ended::How>(end.output->front()), end.output->substr(1)};
    } else if (!budget.spent()) {
      ends[index] = {Ended::How::badly, fmt::format("Its process {}.", end.failure)};
    }
  };
  const auto show = [&](auto, auto) {
    std::string said;
    std::getline(std::ifstream(pace.progress), said);
    progress.show(said.empty() ? pace.activity : said);
  };
  run_jobs({.count = commands.size(),
            .at_once = pace.at_once,
            .run = run,
            .on_end = on_end,
            .on_progress = show,
            .grace_seconds = pace.grace_seconds + 1},
           budget);
  return ends;
}

void pass_on(std::string_view output) {
  for (const std::string& line : split(output, "\n")) std::cerr << printable(line) << '\n';
}

check::Result ask_program(Command program, const Budget& budget) {
  constexpr double grace_seconds = 12;  // The program gives its own search up to 10.
  constexpr double least_seconds = 0.001;
  const ScratchFolder scratch;
  const std::filesystem::path answer = scratch / "result";
  const std::optional<double> seconds = budget.seconds_left();
  program.environment["POOLPROOF_RESULT"] = answer;
  program.environment["POOLPROOF_TIME_LIMIT"] =
      seconds ? fmt::to_string(std::max(*seconds, least_seconds)) : "none";
  const Pace pace{"searching", 1, grace_seconds, scratch / "progress"};
  program.environment["POOLPROOF_PROGRESS"] = pace.progress;
  const Ended ended = run_commands({program}, pace, budget).front();
  if (exists(answer)) return check::detail::unpack(read_file(answer, report::largest_trace_bytes));
  if (budget.spent()) return {.cause = fmt::format("The search reached {}.", Budget::cause())};
  if (ended.how == Ended::How::unstarted) {
    return {.cause = fmt::format("{} cannot be started.", program.words.front())};
  }
  pass_on(ended.output);
  return {.cause = "The program ended before its `main` was searched."};
}

}  // namespace poolproof::cli
