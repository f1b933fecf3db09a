#include "prover/solver.hpp"

#include <fmt/core.h>
#include <sys/wait.h>

#include "support/process.hpp"
#include "support/text.hpp"

namespace poolproof::proofs {

std::string Solver::run(std::vector<std::string> arguments, std::string_view input) const {
  arguments.insert(arguments.begin(), name_);
  Process solver(std::move(arguments),
                 fmt::format("cannot run {0}; install the Debian package {0}", name_));
  const std::optional<std::string> output = solver.exchange(input, budget_);
  if (!output) throw NoAnswer(fmt::format("{} was stopped by {}", name_, Budget::cause()));
  const int status = solver.finish();
  if (status == 0) return *output;
  if (WIFSIGNALED(status)) {
    throw NoAnswer(fmt::format("{} was killed by signal {}", name_, WTERMSIG(status)));
  }
  throw NoAnswer(fmt::format("{} failed with status {}", name_, WEXITSTATUS(status)));
}

std::vector<Answer> Solver::check(const Script& script) const {
  using Words = std::vector<std::string>;
  const Words flags = name_ == "z3" ? Words{"-smt2", "-in"} : Words{"--lang=smt2", "--incremental"};
  std::vector<Answer> answers;
  for (const std::string& line : split(run(flags, script.text), "\n")) {
    if (line != "sat" && line != "unsat") {
      throw NoAnswer(fmt::format("{} answered {}", name_, quote(line)));
    }
    answers.push_back(line == "sat" ? Answer::sat : Answer::unsat);
  }
  if (answers.size() != script.checks) {
    throw NoAnswer(
        fmt::format("{} gave {} answers to {} checks", name_, answers.size(), script.checks));
  }
  return answers;
}

std::string Solver::version() const {
  const std::string output = run({"--version"}, "");
  return output.substr(0, output.find('\n'));
}

}  // namespace poolproof::proofs
