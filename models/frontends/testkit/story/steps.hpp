// What a narrator learns of each event, and the rewording that needs the whole execution.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <optional>
#include <vector>

#include <poolproof/checker/operation.hpp>
#include <poolproof/checker/trace.hpp>

#include "frontends/testkit/story/scene.hpp"

namespace poolproof::check::story {

/// There is one for each event. That of a thread which is blocked in a deadlock has no operation.
struct Step {
  std::optional<checker::Operation> operation;
  Position position;
  Mention object;
  Mention callees_object;

  [[nodiscard]] bool is(std::initializer_list<checker::Action> actions) const {
    return operation && std::ranges::count(actions, operation->action) != 0;
  }
};

/// Tells what a library does within one call of the user's as that call. The steps stay in the
/// trace, but are not eventful.
void fold_calls(checker::Trace& trace, const std::vector<Step>& steps, const Scene& scene);

/// If the trace ends in a data race or a use of freed memory, says what both sides did, and where.
void tell_both_sides(checker::Trace& trace, const std::vector<Step>& steps, const Scene& scene);

}  // namespace poolproof::check::story
