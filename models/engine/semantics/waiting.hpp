// What mutex.cpp and condition.cpp share, since a wait gives up a mutex and takes it again.
#pragma once

#include <cstdint>
#include <string>

#include "engine/semantics/meaning.hpp"

namespace poolproof::checker::detail {

/// Also true of a destroyed mutex, so that the thread goes on to find that out.
bool can_lock(const Cell& mutex, int thread);
void take_mutex(Context& context, Cell& mutex, std::uint64_t times);
void give_mutex(Context& context, Cell& mutex, std::uint64_t times);
std::string describe_held_mutex(Names& names, const Cell& mutex);

/// A wait whose time had run out at the call is *overdue*. It is an unlock and a lock that name the
/// condition, and may take a notification between them. This is that condition, or null.
inline Cell* overdue_on(const Request& request) {
  const bool may_be = request.action == Action::lock || request.action == Action::unlock;
  return may_be ? pointer_of<Cell>(request.first) : nullptr;
}

/// Fails unless the condition is alive, and all that wait on it gave up this mutex.
void require_one_mutex(Context& context, const Cell* condition, const Cell* mutex);

}  // namespace poolproof::checker::detail
