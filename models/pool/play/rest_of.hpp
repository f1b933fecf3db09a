// What a pool at rest says of itself, through its public functions.
#pragma once

#include <poolproof/basic_thread_pool.hpp>

#include "pool/play/judge.hpp"

namespace poolproof::scenario {

template <Runtime R>
Rest rest_of(const BasicThreadPool<R>& pool) {
  const Stats stats = pool.stats();
  return {.state = pool.run_state(),
          .sizes = {static_cast<int>(pool.core_size()), static_cast<int>(pool.max_size())},
          .threads_first = pool.variant().threads_first(),
          .count = stats.pool_size,
          .alive = stats.pool_size,
          .active = stats.active,
          .queued = stats.queued,
          .submitted = stats.submitted};
}

}  // namespace poolproof::scenario
