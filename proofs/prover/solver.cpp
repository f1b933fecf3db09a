#include "prover/solver.hpp"

#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <memory>
#include <sstream>
#include <system_error>
#include <thread>

#include "support/text.hpp"

namespace poolproof::proofs {
namespace {

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

File temporary_file(std::string_view bytes) {
  File file(std::tmpfile(), std::fclose);
  if (!file || std::fwrite(bytes.data(), 1, bytes.size(), file.get()) != bytes.size() ||
      std::fseek(file.get(), 0, SEEK_SET) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write a temporary file");
  }
  return file;
}

std::string contents_of(std::FILE* file) {
  std::string bytes;
  std::array<char, 4096> block{};
  for (ssize_t size = 0; (size = pread(fileno(file), block.data(), block.size(),
                                       static_cast<off_t>(bytes.size()))) > 0;) {
    bytes.append(block.data(), static_cast<std::size_t>(size));
  }
  return bytes;
}

pid_t start_solver(std::vector<std::string>& command, std::FILE* input, std::FILE* output) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, fileno(input), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, fileno(output), STDOUT_FILENO);
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    throw BadInput(fmt::format("cannot run {0}: {1}; install the Debian package {0}", command[0],
                               std::generic_category().message(error)));
  }
  return child;
}

}  // namespace

std::string Solver::run(std::vector<std::string> arguments, std::string_view input) const {
  const File in = temporary_file(input);
  const File out = temporary_file("");
  arguments.insert(arguments.begin(), name_);
  const pid_t child = start_solver(arguments, in.get(), out.get());

  int status = -1;
  while (waitpid(child, &status, WNOHANG) == 0) {
    if (budget_.spent()) {
      kill(child, SIGKILL);
      waitpid(child, &status, 0);
      throw NoAnswer(fmt::format("{} was stopped by {}", name_, Budget::cause()));
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  std::string output = contents_of(out.get());
  if (status == 0) return output;
  if (WIFSIGNALED(status)) {
    throw NoAnswer(fmt::format("{} was killed by signal {}", name_, WTERMSIG(status)));
  }
  throw NoAnswer(fmt::format("{} failed with status {}", name_, WEXITSTATUS(status)));
}

std::vector<Answer> Solver::check(const Script& script) const {
  using Words = std::vector<std::string>;
  std::istringstream output(run(
      name_ == "z3" ? Words{"-smt2", "-in"} : Words{"--lang=smt2", "--incremental"}, script.text));
  std::vector<Answer> answers;
  for (std::string line; std::getline(output, line);) {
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
