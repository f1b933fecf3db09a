// One execution, as the choices that repeat it and as the events that a reader sees.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace poolproof::checker {

/// The decisions of one execution. They mean the same whichever reductions found them.
using Choices = std::vector<std::int32_t>;

enum class Phase : std::uint8_t { setup, explored, closing };

/// Named values to show beside an event, such as {"queue", "late"}.
using Facts = std::vector<std::pair<std::string, std::string>>;

struct Event {
  std::string thread;  ///< "client", "worker 2"
  std::string text;    ///< "reads ctl = RUNNING, 2 workers"
  std::string file;    ///< The source file, or empty.
  int line = 0;
  Phase phase = Phase::explored;
  bool eventful = true;   ///< If not, a report folds it away unless asked for every step.
  bool preempts = false;  ///< It counts as a preemption, as a spurious wake-up does too.
  Facts state;            ///< After the event.
  std::string preempted;  ///< The thread that could have gone on in its place, if one could.
  bool repeats = false;   ///< It is in one turn of a livelock's cycle, with which the trace ends.

  bool operator==(const Event&) const = default;
};

/// An execution that breaks a property, up to the event that breaks it.
struct Trace {
  std::string property;
  std::string message;  ///< One sentence on the state that breaks the property.
  int preemptions = 0;
  Choices choices;
  std::vector<Event> events;

  bool operator==(const Trace&) const = default;
};

}  // namespace poolproof::checker
