#include "support/process.hpp"

#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <system_error>

#include "support/text.hpp"

namespace poolproof::inline support {
namespace {

/// Returns 0 if it cannot.
pid_t spawn(std::vector<std::string>& command, int channel, Process::Errors errors) {
  std::vector<char*> argv(command.size() + 1);
  for (std::size_t word = 0; word < command.size(); ++word) argv[word] = command[word].data();
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, channel, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, channel, STDOUT_FILENO);
  if (errors == Process::Errors::with_output) {
    posix_spawn_file_actions_adddup2(&actions, channel, STDERR_FILENO);
  }
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  pid_t process = 0;
  const int error = posix_spawnp(&process, argv[0], &actions, &attributes, argv.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error == 0 ? process : 0;
}

}  // namespace

Process::Process(std::vector<std::string> command, const std::string& if_missing, Errors errors) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw std::system_error(errno, std::generic_category(), "socketpair");
  }
  socket_ = ends[0];
  process_ = spawn(command, ends[1], errors);
  close(ends[1]);
  if (process_ == 0) {
    close(socket_);
    throw BadInput(if_missing);
  }
}

void Process::write_line(std::string_view line) const {
  const std::string whole = std::string(line) + '\n';
  for (std::string_view left = whole; !left.empty();) {
    const ssize_t sent = TEMP_FAILURE_RETRY(send(socket_, left.data(), left.size(), MSG_NOSIGNAL));
    if (sent < 0) return;
    left.remove_prefix(static_cast<std::size_t>(sent));
  }
}

bool Process::read_some() {
  std::array<char, 4096> buffer{};
  const ssize_t size = TEMP_FAILURE_RETRY(read(socket_, buffer.data(), buffer.size()));
  if (size > 0) unread_.append(buffer.data(), static_cast<std::size_t>(size));
  return size > 0;
}

std::optional<std::string> Process::read_line() {
  while (unread_.find('\n') == std::string::npos) {
    if (!read_some()) return std::nullopt;
  }
  std::string line = unread_.substr(0, unread_.find('\n'));
  unread_.erase(0, line.size() + 1);
  return line;
}

// It reads as it writes, or a program with much to say would stop listening.
std::optional<std::string> Process::exchange(std::string_view input, const Budget& budget,
                                             double grace_seconds) {
  constexpr int milliseconds = 100;
  for (std::optional<Budget> grace; !grace || grace->seconds_left() > 0;) {
    if (!grace && budget.spent()) {
      grace.emplace(grace_seconds);
      if (interrupted()) kill(process_, SIGINT);
      continue;
    }
    if (input.empty()) shutdown(socket_, SHUT_WR);
    pollfd request{.fd = socket_,
                   .events = input.empty() ? short{POLLIN} : short{POLLIN | POLLOUT}};
    if (poll(&request, 1, milliseconds) <= 0) continue;
    if (request.revents != POLLOUT) {
      if (!read_some()) return std::move(unread_);
      continue;
    }
    const ssize_t sent = send(socket_, input.data(), input.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    if (sent > 0) input.remove_prefix(static_cast<std::size_t>(sent));
  }
  kill(-process_, SIGKILL);
  return std::nullopt;
}

int Process::finish() {
  if (process_ == 0) return status_;
  close(socket_);
  TEMP_FAILURE_RETRY(waitpid(process_, &status_, 0));
  process_ = 0;
  return status_;
}

}  // namespace poolproof::inline support
