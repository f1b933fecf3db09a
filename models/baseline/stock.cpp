// One side of the comparison: Relacy's context-bound search, with the least that makes it usable.

// A fortified longjmp refuses to change stacks.
#undef _FORTIFY_SOURCE

#include <cxxabi.h>

#include <array>
#include <limits>
#include <sstream>
#include <stdexcept>

#include "side.hpp"
#include "stock_runtime.hpp"

namespace poolproof::baseline::stock {
namespace {

// Relacy makes the test and the scheduler itself, and passes them nothing of ours.
Request request;
Finding finding;

/// The Itanium ABI's record of a thread's exceptions, which fibers would otherwise share.
struct Exceptions {
  void* caught = nullptr;
  unsigned uncaught = 0;
};

template <int slots>
class RepairedScheduler : public rl::context_bound_scheduler<slots> {
  using Stock = rl::context_bound_scheduler<slots>;

 public:
  using Stock::Stock;

  /// Stock takes each wait for a yield. That blocks the waiter's time-out: a false deadlock.
  rl::thread_id_t schedule(rl::unpark_reason& reason, unsigned /*yield*/) {
    const rl::thread_id_t previous = this->thread_->index_;
    const rl::thread_id_t next = Stock::schedule(reason, 0);
    if (next != previous) exceptions_[previous] = std::exchange(*running_, exceptions_[next]);
    return next;
  }

  bool iteration_end() {
    finding.complete = Stock::iteration_end();
    return finding.complete || (this->iter_ % 1024 == 0 && cpu_seconds() > request.cap);
  }

 private:
  std::array<Exceptions, slots> exceptions_{};
  // NOLINTNEXTLINE(*-reinterpret-cast)
  Exceptions* running_ = reinterpret_cast<Exceptions*>(abi::__cxa_get_globals());
};

/// Relacy's allocator doubles the search at each free, to try reusing the address.
struct Allocator : rl::context {
  static void switch_off() { rl::ctx().*& Allocator::disable_alloc_ = 1; }
};

template <int slots>
struct Test : rl::test_suite<Test<slots>, 1> {
  static constexpr rl::thread_id_t dynamic_thread_count = slots - 1;

  void thread(unsigned /*index*/) {
    Allocator::switch_off();
    spare_slots = dynamic_thread_count;
    finding.outcomes.insert(request.program.run());
    // Relacy would run the unused slots in every order.
    while (spare_slots > 0) Thread([] {}).join();
  }
};

template <int slots>
rl::test_result_e run_with_slots(rl::test_params& params) {
  return rl::run_test<Test<slots>, RepairedScheduler<slots>>(params, *params.output_stream, false);
}

/// Every operation of Relacy's takes longer with more slots, so a program gets as few as it can.
rl::test_result_e run(rl::test_params& params) {
  if (request.program.threads <= 3) return run_with_slots<3>(params);
  if (request.program.threads <= 4) return run_with_slots<4>(params);
  if (request.program.threads <= 5) return run_with_slots<5>(params);
  return run_with_slots<7>(params);
}

Finding search(const Request& asked) {
  request = asked;
  std::ostringstream unread;
  rl::test_params params;
  params.output_stream = params.progress_stream = &unread;
  params.search_type = rl::fair_context_bound_scheduler_type;
  params.context_bound = asked.bound.value_or(std::numeric_limits<int>::max());
  params.execution_depth_limit = 1'000'000;

  const rl::test_result_e result = run(params);
  finding.executions = params.stop_iteration;
  if (result == rl::test_result_success) return finding;
  if (result == rl::test_result_inconsistent_test_suite) {
    throw std::runtime_error("the program starts more threads than side.hpp says");
  }
  finding.complete = true;
  finding.violated = rl::test_result_str(result);
  if (result == rl::test_result_deadlock) finding.violated = "deadlock";
  if (result == rl::test_result_data_race) finding.violated = "data-race";
  return finding;
}

}  // namespace
}  // namespace poolproof::baseline::stock

int main(int argc, char** argv) {
  namespace baseline = poolproof::baseline;
  return baseline::run_side(baseline::programs<baseline::stock::Runtime>, baseline::stock::search,
                            {argv + 1, argv + argc});
}
