// Telling that real threads are at rest, from what Linux says of them and not from a guess at how
// long they need.
#pragma once

#include <functional>

namespace poolproof::soak {

/// Calls `look` until one call of it returns true while every other thread of the process sleeps
/// from before it to after it. `look` must wake no thread.
void at_rest(const std::function<bool()>& look);

}  // namespace poolproof::soak
