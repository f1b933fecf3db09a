// One execution of a scenario on a black box.
#pragma once

#include <poolproof/check/adapter.hpp>

#include "pool/play/plan.hpp"

namespace poolproof::check::detail {

/// The body of a search. The plan has only steps that the pool can play.
void play_from_outside(const scenario::Plan& plan, const BlackBox& pool);

}  // namespace poolproof::check::detail
