// The pool that a soak runs, and what may be read of it at rest or while it is stuck.
#pragma once

#include <fmt/core.h>

#include <poolproof/basic_thread_pool.hpp>

#include "pool/play/rest_of.hpp"
#include "soak/jitter.hpp"
#include "soak/rounds.hpp"

template <>
struct poolproof::detail::Inspector<poolproof::soak::JitterRuntime> {
  static void watch(const BasicThreadPool<soak::JitterRuntime>& pool, soak::Log& log) {
    log.watch([&state = *pool.executor_] {
      const Ctl ctl = state.ctl_.load();
      return fmt::format("The pool is {}, with count={} core={} max={}.", to_string(state_of(ctl)),
                         count_of(ctl), state.core_.load(), state.max_.load());
    });
  }
};

namespace poolproof::soak {

using Pool = BasicThreadPool<JitterRuntime>;
using Inspector = detail::Inspector<JitterRuntime>;
using scenario::rest_of;

}  // namespace poolproof::soak
