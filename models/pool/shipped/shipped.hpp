// Scenarios on poolproof::ThreadPool as it ships: the standard's types, the locks' back-off, the
// atomic counts, and a waiter's looks before it sleeps.
#pragma once

#include <poolproof/variant.hpp>

#include "pool/play/plan.hpp"

namespace poolproof::shipped {

/// The body of a search. It is the only code here that is instrumented.
void play(const scenario::Plan& plan, Variant variant);

}  // namespace poolproof::shipped
