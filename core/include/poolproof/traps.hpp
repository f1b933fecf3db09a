// Options that are valid, and seldom do what their author meant.
//
//   for (const auto& trap : poolproof::traps_in(options)) log.warning(trap.message);
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <poolproof/thread_pool.hpp>

namespace poolproof {

struct Trap {
  std::string_view name;  ///< For a program that accepts some. docs/sizing.md lists them.
  std::string message;    ///< What will happen, and what to change.
};

/// Throws std::invalid_argument for options that no pool would take.
/// @check{Traps.AreNamedOnlyWhereTheyApply}
template <Runtime R = RealRuntime>
std::vector<Trap> traps_in(const BasicOptions<R>& options) {
  detail::checked(options);
  const bool is_unbounded = !options.queue_capacity;
  const std::int64_t capacity = options.queue_capacity.value_or(0);
  const std::int64_t core_or_one = (std::max<std::int64_t>)(options.core, 1);
  const bool stays_at_core = is_unbounded && !options.variant.threads_first();
  const std::int64_t width = stays_at_core ? core_or_one : options.max;
  const bool evicts = options.rejection == Rejection::discard_oldest && !options.on_rejected;

  std::vector<Trap> traps;
  if (width < options.max) {
    traps.push_back({"unreachable-max",
                     "max is " + std::to_string(options.max) + ", but the pool will not pass " +
                         std::to_string(width) +
                         ": it grows only when its queue is full, and that is unbounded. Raise "
                         "core, set queue_capacity, or use Variant::tomcat_hardened"});
  }
  if (is_unbounded && options.rejection != Rejection::abort) {
    traps.push_back({"never-full",
                     "the rejection policy gives no back-pressure, because an unbounded queue is "
                     "never full. Set queue_capacity"});
  }
  if (capacity > 0 && capacity < options.max && options.max < max_pool_size) {
    traps.push_back(
        {"short-queue", "queue_capacity is " + std::to_string(capacity) + " and max is " +
                            std::to_string(options.max) +
                            ", so a burst can be refused while workers are idle. Make the capacity "
                            "at least max, or 0"});
  }
  if (evicts && capacity > 0 && options.queue_order == QueueOrder::priority) {
    traps.push_back({"evicts-most-urgent",
                     "discard_oldest drops the head of the queue, which in priority order is the "
                     "most urgent task. Use another policy"});
  }
  if (evicts && options.queue_capacity == 0) {
    traps.push_back({"nothing-to-evict",
                     "a direct hand-off holds no task, so discard_oldest drops the newest. Set "
                     "queue_capacity above 0"});
  }
  if (width > options.core && !options.keep_alive.is_positive()) {
    traps.push_back({"no-keep-alive",
                     "keep_alive is 0, so a thread beyond core ends whenever it finds no task, and "
                     "the next task may start another. Raise keep_alive"});
  }
  if (options.variant != Variant::jdk_hardened && options.variant != Variant::tomcat_hardened) {
    traps.push_back({"upstream-defects",
                     "the variant keeps upstream's defects, which can lose or strand a task. Use "
                     "Variant::jdk_hardened or Variant::tomcat_hardened"});
  }
  return traps;
}

}  // namespace poolproof
