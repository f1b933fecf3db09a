// Telling that real threads are at rest, from what Linux says of them and not from a guess at how
// long they need.
#pragma once

#include <unistd.h>

#include <chrono>
#include <filesystem>
#include <fstream>
#include <functional>
#include <optional>
#include <sstream>
#include <stdexcept>
#include <string>
#include <thread>

namespace poolproof::soak {

/// The other threads, each with how often it has left a processor. Nothing if one is awake.
inline std::optional<std::string> sleepers() {
  const std::string self = std::to_string(gettid());
  std::string sleepers;
  std::string thread_count;
  int listed = 0;
  for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task")) {
    ++listed;
    if (thread.path().filename() == self) continue;
    std::ostringstream text;
    text << std::ifstream(thread.path() / "status").rdbuf();
    const std::string status = text.str();
    if (status.find("\nState:\tS") == std::string::npos) return std::nullopt;
    const std::size_t switches = status.find("\nvoluntary_ctxt_switches:");
    if (switches == std::string::npos) throw std::runtime_error("/proc counts no context switches");
    sleepers += thread.path().string() + status.substr(switches);
    thread_count = status.substr(status.find("\nThreads:\t") + 1);
  }
  // A listing can skip a thread while another is ending.
  const bool whole =
      listed == 1 || thread_count.starts_with("Threads:\t" + std::to_string(listed) + '\n');
  return whole ? std::optional(sleepers) : std::nullopt;
}

/// Calls `look` until one call of it returns true while every other thread of the process sleeps
/// from before it to after it. `look` must wake no thread.
inline void at_rest(const std::function<bool()>& look) {
  for (;; std::this_thread::sleep_for(std::chrono::microseconds(50))) {
    const auto before = sleepers();
    if (before && look() && sleepers() == before) return;
  }
}

}  // namespace poolproof::soak
