// The relay behind the executor for Asio, on pools of any shape that others also fill.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <chrono>
#include <vector>

#include <poolproof/compose.hpp>
#include <poolproof/detail/relay.hpp>

#include "pick.hpp"

namespace poolproof::properties {
namespace {

RC_GTEST_PROP(Relayed, EveryHandlerRunsOnceAndInOrder, ()) {
  ThreadPool pool({.queue_capacity = *rc::gen::inRange(0, 4),
                   .rejection = *rc::gen::element(Rejection::discard, Rejection::discard_oldest)});
  const int steps = *rc::gen::inRange(0, 60);
  const auto relay = detail::Relay<RealRuntime>::open(pool);
  std::vector<int> posted;
  std::vector<int> ran;
  {
    const detail::Finally close([&] { relay->close(); });
    Promise<int> gate;
    for (int step = 0; step < steps; ++step) {
      const int choice = pick(0, 7);
      if (choice == 0) gate = {};
      if (choice == 1 || choice == 2) pool.execute([held = gate.get_future()] { held.wait(); });
      if (choice >= 3)
        relay->post([&ran, number = posted.emplace_back(step)] { ran.push_back(number); });
    }
    gate = {};
    RC_ASSERT(relay->await_idle(std::chrono::minutes(1)));
  }
  RC_ASSERT(ran == posted);
}

}  // namespace
}  // namespace poolproof::properties
