// A program by which a test can tell what a search's other processes bring back.
#pragma once

#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <memory>

#include "engine/state/pages.hpp"
#include "support.hpp"

namespace poolproof::checker::test {

/// Enough for a search of tickets() to fork.
constexpr int many_rounds = 9;

inline bool has_running_child() {
  siginfo_t ended{};
  return waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 && ended.si_pid == 0;
}

/// When it acts.
enum class Turn : std::uint8_t { last, every };

/// It does something else in any process but this one. This one waits for that, or it could search
/// every state before a helper had had the processor.
inline Body with_helper_doing(const Body& action, Turn turn = Turn::last) {
  const auto acted = std::make_shared<detail::Pages<std::atomic<bool>>>(1, detail::Sharing::shared);
  const Body act = [action, acted, first = getpid()] {
    if (getpid() != first) {
      acted->data()->store(true);
      return action();
    }
    // Not for ever: in a pass by sets, a helper has only the errands that this process has posted.
    for (int naps = 0; naps < 500 && !acted->data()->load() && has_running_child(); ++naps) {
      usleep(1000);
    }
  };
  return [act, turn] {
    tickets(many_rounds, turn == Turn::every ? &act : nullptr);
    act();
  };
}

}  // namespace poolproof::checker::test
