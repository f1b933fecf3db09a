// A script for a scheduler with one worker, and what is seen when each step has come to rest.
//
// Times are in hours. To let them pass, a player moves every task's time back, so the real time
// that a script takes only orders the tasks that are due at one hour.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace poolproof::properties::scheduled {

enum class Verb : std::uint8_t {
  once,
  rate,
  delay,    ///< Schedule a task.
  cancel,   ///< The task `number`, modulo how many there are.
  advance,  ///< By `number` hours.
  hold,
  release,  ///< The worker, in a task that is not listed.
  shutdown,
  shutdown_now,
};

struct Step {
  Verb verb = Verb::advance;
  int number = 0;  ///< Of a task: its first delay.
  int period = 1;
  int runs = 1;    ///< The run of a series that throws.
  int length = 0;  ///< How long each run takes.
};

using Script = std::vector<Step>;

/// As Scheduled.java reads it.
inline std::string text_of(const Script& script) {
  constexpr std::array verbs{"once", "rate",    "delay",    "cancel",      "advance",
                             "hold", "release", "shutdown", "shutdown_now"};
  std::string text;
  for (const Step& step : script) {
    text += fmt::format("{} {} {} {} {};", verbs.at(static_cast<std::size_t>(step.verb)),
                        step.number, step.period, step.runs, step.length);
  }
  return text;
}

struct Sight {
  bool answer = true;  ///< False for a refusal, or a cancel that came too late.
  int now = 0;
  std::vector<int> ran;  ///< In this step, in order.
  std::string futures;   ///< For each task: p(ending), v(alue), e(xception) or d(ropped).
  std::int64_t size = 0;
  bool terminated = false;

  /// Each task stands at its first run, with its count. The JDK puts a series' overdue runs among
  /// other tasks by their times, where ours go to the back of the pool's queue.
  [[nodiscard]] std::string text() const {
    std::string runs;
    for (auto task = ran.begin(); task != ran.end(); ++task) {
      if (std::find(ran.begin(), task, *task) != task) continue;
      runs += fmt::format("{}x{},", *task, std::count(task, ran.end(), *task));
    }
    return fmt::format("{} at {} ran [{}] futures [{}] size {} terminated {};", answer, now, runs,
                       futures, size, terminated);
  }
};

/// A player has `Sight play(const Step&)`.
template <class Player>
std::string sights_of(const Script& script) {
  Player player;
  std::string text;
  for (const Step& step : script) text += player.play(step).text();
  return text;
}

}  // namespace poolproof::properties::scheduled
