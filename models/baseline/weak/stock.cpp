// The lock-free structures on stock Relacy, with its own memory model and schedulers.

// A fortified longjmp refuses to change stacks.
#undef _FORTIFY_SOURCE

// Not relacy.hpp, which makes macros of `new`, `delete` and `assert`.
// clang-format off
#include <relacy/base.hpp>
#include <relacy/context.hpp>
#include <relacy/context_base_impl.hpp>
#include <relacy/backoff.hpp>
#include <relacy/atomic.hpp>
#include <relacy/atomic_fence.hpp>
#include <relacy/var.hpp>
#include <relacy/test_suite.hpp>
#include <relacy/stdlib/mutex.hpp>
#include <relacy/stdlib/condition_variable.hpp>
#include <relacy/stdlib/event.hpp>
// clang-format on

#include "side.hpp"

namespace poolproof::baseline {
namespace {

const rl::debug_info nowhere;

rl::memory_order order_of(std::memory_order order) {
  constexpr std::array orders{rl::mo_relaxed, rl::mo_consume, rl::mo_acquire,
                              rl::mo_release, rl::mo_acq_rel, rl::mo_seq_cst};
  return orders.at(static_cast<std::size_t>(order));
}

struct Stock {
  struct Atomic {
    Atomic() { store(0, relaxed); }
    int load(std::memory_order order) { return own.load(order_of(order), nowhere); }
    void store(int value, std::memory_order order) { own.store(value, order_of(order), nowhere); }
    int add(int amount, std::memory_order order) {
      return own.fetch_add(amount, order_of(order), nowhere);
    }
    bool compare(int& expected, int value, std::memory_order order) {
      return own.compare_exchange_strong(expected, value, order_of(order), nowhere, rl::mo_relaxed,
                                         nowhere);
    }

    rl::atomic<int> own;
  };

  struct Plain {
    int get() { return own(nowhere); }
    void set(int value) { own(nowhere) = value; }

    rl::var<int> own{0};
  };

  static void fence(std::memory_order order) {
    if (order != relaxed) rl::atomic_thread_fence(order_of(order), nowhere);
  }
  static void yield() { rl::yield(1, nowhere); }
  static void require(bool holds) { RL_ASSERT(holds); }

  template <class Structure>
  struct Suite : rl::test_suite<Suite<Structure>, Structure::threads> {
    void thread(unsigned index) { structure.run(static_cast<int>(index)); }
    void after() { structure.finish(); }

    Structure structure;
  };

  template <class Structure>
  static Finding search(std::optional<int> bound) {
    std::ostream silence(nullptr);
    rl::test_params options;
    options.search_type = bound ? rl::sched_bound : rl::sched_full;
    options.context_bound = bound.value_or(0);
    options.output_stream = options.progress_stream = &silence;
    const bool passed = rl::simulate<Suite<Structure>>(options);
    const bool is_endless = options.test_result == rl::test_result_livelock;
    const char* const failed = is_endless ? "inconclusive" : "violated";
    return {passed ? "holds" : failed, options.stop_iteration};
  }
};

}  // namespace
}  // namespace poolproof::baseline

int main(int argc, char** argv) {
  poolproof::baseline::run_side<poolproof::baseline::Stock>({argv, argv + argc});
}
