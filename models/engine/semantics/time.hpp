// The clock. It counts epochs, and only a time-out moves it.
//
// Invariant: it moves only if it has been read since it last moved. So a program that times out for
// ever without looking at the clock still comes back to a state that it has been in.
#pragma once

#include <algorithm>
#include <cstdint>

#include "engine/semantics/meaning.hpp"

namespace poolproof::checker::detail {

inline void let_time_pass(World& world) {
  if (world.epoch_was_read) ++world.epoch;
  world.epoch_was_read = false;
}

inline std::int64_t read_clock(Context& context) {
  if (context.world.epoch >= max_epoch) context.hit_limit("the limit on the clock");
  context.use(pseudo::clock, Use::read);
  context.world.epoch_was_read = true;
  return context.world.epoch;
}

/// Under Timeouts::idle, a time-out brings every other wait as much nearer to its own.
inline void use_up_time_of(World& world, int thread) {
  const std::int64_t passed = world.threads[thread].time_left;
  for (const int each : ThreadsIn{world.unfinished}) {
    std::int64_t& left = world.threads[each].time_left;
    left -= std::min(left, passed);
  }
}

/// For a wait until a given moment, which the program knows the clock has then reached.
inline void advance_clock(Context& context, std::int64_t epoch) {
  context.use(pseudo::clock, Use::write);
  context.world.epoch = std::max(context.world.epoch, static_cast<std::uint16_t>(epoch));
}

}  // namespace poolproof::checker::detail
