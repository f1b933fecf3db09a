// Which scenarios a black box can play, and how one that was written for our pool is read.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <poolproof/check/adapter.hpp>

#include "pool/play/plan.hpp"
#include "pool/scenario/files.hpp"

namespace poolproof::check::detail {

/// A black box has one size, which both of our pool's setters change.
constexpr bool resizes(scenario::Verb verb) {
  return verb == scenario::Verb::set_core || verb == scenario::Verb::set_max;
}

/// The threads that a step which resizes asks for.
int size_after(const scenario::Step& step);

/// The threads that the pool starts with: the core size if a step sets that, or else the max.
int first_size(const scenario::Plan& plan);

/// Whether the step gives its task through the adapter's `submit`.
bool keeps_future(const scenario::Plan& plan, const scenario::PlannedStep& step,
                  const BlackBox& pool);

/// The first thing that the scenario needs and the pool lacks.
std::optional<std::string> need_of(const scenario::Plan& plan, const BlackBox& pool);

/// That many scenarios which the pool can play, and which cannot block by themselves.
std::vector<scenario::ScenarioFile> invent_for(const BlackBox& pool, std::uint64_t seed,
                                               std::uint64_t count);

}  // namespace poolproof::check::detail
