// The helpers of a pass by sets, which run errands until the first process dismisses them.
#pragma once

#include <functional>
#include <optional>

#include "engine/search/by_sets/errands.hpp"
#include "engine/search/team.hpp"

namespace poolproof::checker::detail {

struct Crew {
  /// Forks one for each further job. Only the first process returns.
  void hire(Depots& depots, Errands& errands, RuleMaker& maker,
            const std::function<bool()>& may_go_on);

  /// Adds what they have found and learned, and says whether any had trouble.
  bool dismiss(Findings& findings);

  Search& search;
  std::optional<Team> team;  ///< Once they are hired.
};

}  // namespace poolproof::checker::detail
