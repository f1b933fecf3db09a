// Which findings apply to a pool of any size. To rule out one that can happen is this command's
// false "holds", so a rule asks only for what a finding needs, and may leave out that it needs
// more.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "pool/advise/pool.hpp"
#include "pool/findings/table.hpp"

namespace poolproof::advise {

/// A set of things that happen to a pool, besides its being given tasks.
using Occasions = std::uint8_t;

namespace occasion {
inline constexpr Occasions load = 0;
inline constexpr Occasions shutdown = 1;
inline constexpr Occasions resize = 2;
inline constexpr Occasions exception = 4;  ///< From a task or a hook.
inline constexpr Occasions no_thread = 8;
inline constexpr Occasions renewal = 16;
inline constexpr Occasions removal = 32;
}  // namespace occasion

struct Answer {
  const findings::Finding* finding = nullptr;
  std::vector<Occasions> ways;  ///< It needs all the occasions of one of these.
  std::string_view obstacle;    ///< If there is no way: why not.

  [[nodiscard]] bool applies() const { return !ways.empty(); }
  [[nodiscard]] bool under_load() const { return ways == std::vector{occasion::load}; }
};

/// One for each finding, in the table's order.
std::vector<Answer> answers_for(const Settings& settings);

/// "in ordinary service", "only at shutdown".
std::string condition_of(const Answer& answer);

/// Whether the answers allow that scenario to show that finding, on a pool of that kind. A scenario
/// that changes a setting has the answers of all the settings that it may pass through.
bool allows(Kind kind, const scenario::Scenario& scenario, std::string_view id);

/// Throws BadInput if the pool's constructor or a setter would refuse these settings.
void require_startable(const Settings& settings);

/// The ways in which these settings do not do what they seem to, whatever the schedule.
std::vector<std::string> traps_of(const Settings& settings);

}  // namespace poolproof::advise
