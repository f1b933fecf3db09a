// The steps of a native program that use no object: a yield, and the end of the process.
//
// Invariant: a halt takes every other thread's future away, so it conflicts with all their steps.
#include "engine/semantics/meaning.hpp"

namespace poolproof::checker::detail {

// It is a step so that a loop with nothing else in it still lets the other threads run.
Meaning define(Of<Action::yield>) {
  return {.footprint = use_nothing,
          .check = check_nothing,
          .perform = [](Step& step) { return step.complete(); },
          .describe = [](Names&, const Operation&) { return std::string("yields"); },
          .eventful = false};
}

Meaning define(Of<Action::halt>) {
  return {.gives_way = true,
          .footprint = [](const Request&, Footprint& uses) { uses.depends_on_all = true; },
          .check = check_nothing,
          .perform = [](Step& step) { return step.complete(); },
          .describe = [](Names&, const Operation&) { return std::string("ends the program"); }};
}

}  // namespace poolproof::checker::detail
