// Settings that a pool refuses, and those that it takes but does not follow as people expect.
#include <fmt/core.h>

#include <algorithm>

#include "pool/advise/rules.hpp"
#include "support/text.hpp"

namespace poolproof::advise {

void require_startable(const Settings& settings) {
  const scenario::PoolShape& pool = settings.shape;
  const auto require = [](bool holds, const std::string& cause) {
    if (!holds) throw BadInput("the pool cannot start: " + cause);
  };
  require(pool.core >= 0, "core is below 0");
  require(pool.max >= 1, "max is below 1");
  require(pool.core <= pool.max, fmt::format("core {} is above max {}", pool.core, pool.max));
  require(pool.queue.value_or(1) >= (settings.is_tomcat() ? 1 : 0), "its queue has no room");
  require(!pool.core_timeout || !settings.no_keep_alive,
          "core threads may time out, and the keep-alive comes to 0");
}

std::vector<std::string> traps_of(const Settings& settings) {
  const scenario::PoolShape& pool = settings.shape;
  const int width = std::max(pool.core, 1);
  const bool queues_first = !settings.is_tomcat() && pool.queue != 0;
  std::vector<std::string> traps;
  if (queues_first && !pool.queue && pool.max > width) {
    traps.push_back(fmt::format(
        "{} is never reached: the pool grows past core only when its queue is full, and this queue "
        "is unbounded. It stays at {}. Raise core, or bound the queue.",
        pool.max == unlimited ? "Max" : fmt::format("Max {}", pool.max), counted(width, "thread")));
  }
  if (queues_first && pool.queue > pool.max && pool.max > width) {
    traps.push_back(fmt::format("The pool stays at {} until {} are waiting, and only then grows.",
                                counted(width, "thread"), counted(*pool.queue, "task")));
  }
  if (queues_first && !pool.queue && pool.rejection != Rejection::abort) {
    traps.emplace_back(
        "The rejection handler gives no back-pressure: with an unbounded queue it is called only "
        "after shutdown.");
  }
  if (pool.max == unlimited && (pool.queue || settings.is_tomcat())) {
    traps.emplace_back(
        "Nothing limits the threads: under overload the pool starts one for each task.");
  }
  if (pool.rejection == Rejection::discard_oldest && pool.queue == 0) {
    traps.emplace_back(
        "Discard-oldest finds nothing to evict from a direct hand-off, and calls `execute` again "
        "until a worker is free or the stack overflows.");
  }
  if (pool.rejection != Rejection::abort) {
    traps.push_back(fmt::format(
        "The future of a task that the handler drops{} never completes, so `get` waits for ever.",
        pool.rejection == Rejection::caller_runs ? " after shutdown" : ""));
  }
  return traps;
}

}  // namespace poolproof::advise
