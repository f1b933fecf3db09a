// The calls of rl::run_test. It returns at the first execution that does not end cleanly, so it is
// called again and again with one scheduler, until that has no execution left.
#include "stock/inside/scheduler.hpp"

#include <cstdlib>
#include <exception>

namespace poolproof::stock {
namespace {

/// Relacy counts most steps twice.
constexpr unsigned depth_limit = 200'000;

/// How far a pass has come. Relacy makes the test and the scheduler itself, and passes them
/// nothing.
struct Course {
  void begin_execution() const {
    // Relacy's generator is weakened by a seed's upper half. Near seeds must not share their runs.
    constexpr std::uint64_t odd = 0x9E3779B97F4A7C15;
    Session::current().begin_execution();
    Scheduler::current->begin_execution(
        static_cast<std::uint32_t>((pass.seed * odd >> 32U) + runs));
  }

  /// Says whether it was the last.
  bool end_execution() {
    const bool tree_ends = Scheduler::current->end_execution();
    const bool was_whole = Session::current().result.limit.empty();
    ++runs;
    ended = was_whole && (pass.kind == Pass::Kind::bounded ? tree_ends : runs == pass.runs);
    is_over = !Session::current().end_execution() || ended;
    return is_over;
  }

  Pass pass;
  std::uint64_t runs = 0;
  bool ended = false;  ///< No execution is left.
  bool is_over = false;
  std::array<void*, most_threads> stacks{};
} course;

/// What rl::run_test takes for its scheduler.
struct Proxy {
  struct shared_context_t {};

  Proxy(rl::test_params& /*params*/, shared_context_t& /*shared*/, rl::thread_id_t /*dynamic*/) {}

  static rl::thread_id_t iteration_begin(rl::iteration_t /*number*/) {
    course.begin_execution();
    return 0;
  }
  static bool iteration_end() { return course.end_execution(); }
  static rl::iteration_t iteration_count() { return 1; }

  rl::thread_id_t schedule(rl::unpark_reason& reason, unsigned /*yield*/) {
    return real.next_thread(reason);
  }
  unsigned rand(unsigned limit, rl::sched_type /*type*/) { return real.pick(limit); }
  bool park_current_thread(bool is_timed, bool spurious) { return real.park(is_timed, spurious); }
  void unpark_thread(rl::thread_id_t thread, bool /*do_switch*/) { real.unpark(thread); }
  rl::thread_id_t create_thread() { return real.start_thread(); }
  rl::thread_finish_result thread_finished() { return real.finish_thread(); }
  static void get_state(std::ostream& /*out*/) {}
  static void set_state(std::istream& /*in*/) {}

  Scheduler& real = *Scheduler::current;
};

/// Relacy's allocator doubles the search at each free, to try reusing the address.
struct Allocator : rl::context {
  static void switch_off() { rl::ctx().*& Allocator::disable_alloc_ = 1; }
};

template <int slots>
struct Test : rl::test_suite<Test<slots>, 1> {
  static constexpr rl::thread_id_t dynamic_thread_count = slots - 1;

  static void before() {
    Allocator::switch_off();
    const auto* all = static_cast<rl::aligned<rl::thread_info<slots>>*>(rl::ctx().threadx_);
    for (int slot = 0; slot < slots; ++slot) {
      course.stacks[slot] = all[slot].fiber_.fib.uc_stack.ss_sp;
    }
  }

  static void thread(unsigned /*index*/) {
    Session::current().run_main();
    execution().unfinished &= ~Threads{1};
  }
};

void on_terminate() {
  fail("exception", "An exception escapes a thread, or std::terminate is called.");
}

/// Hands Relacy's verdict on an execution to the session.
void take_verdict(rl::test_result_e verdict) {
  Session& session = Session::current();
  switch (verdict) {
    case rl::test_result_until_condition_hit:  // By finish().
    case rl::test_result_resource_leak:        // No property forbids one.
      return;
    case rl::test_result_livelock:  // It has seen no cycle, only a long execution.
      return session.hit_limit("Relacy's depth limit");
    case rl::test_result_deadlock:
    case rl::test_result_recursion_on_nonrecursive_mutex:
      return session.fail("deadlock", "Relacy finds that no thread can go on.");
    case rl::test_result_data_race:
      return session.fail("data-race", "Relacy finds two unordered accesses to the same data.");
    default:
      return session.fail("data-race", rl::string("Relacy reports: ") + test_result_str(verdict));
  }
}

template <int slots>
rl::test_result_e run_test(rl::test_params& params) {
  const Exceptions outside = std::exchange(Exceptions::running(), {});
  const std::terminate_handler handler = std::set_terminate(on_terminate);
  const rl::test_result_e verdict =
      rl::run_test<Test<slots>, Proxy>(params, *params.output_stream, /*second=*/false);
  std::set_terminate(handler);
  Exceptions::running() = outside;
  for (void*& stack : course.stacks) std::free(std::exchange(stack, nullptr));  // Relacy does not.
  return verdict;
}

/// Goes on from `position` until the pass is over, or else until an execution needs more slots.
template <template <rl::thread_id_t> class Stock, int slots>
bool run_with_slots(rl::test_params& params, rl::string& position) {
  typename Stock<slots>::shared_context_t shared;
  Directed<Stock, slots> scheduler(params, shared);
  Scheduler::current = &scheduler;
  rl::istringstream earlier(position);
  scheduler.set_state(earlier);
  while (!course.is_over) {
    const rl::test_result_e verdict = run_test<slots>(params);
    if (verdict == rl::test_result_success || execution().lacks_slot) break;
    take_verdict(verdict);
    course.end_execution();
  }
  rl::ostringstream reached;
  scheduler.get_state(reached);
  position = reached.str();
  Scheduler::current = nullptr;
  return course.is_over;
}

/// Every operation of Relacy's takes longer with more slots, so a pass has as few as it can.
template <template <rl::thread_id_t> class Stock>
void run_pass(rl::test_params& params) {
  rl::string position = "0";
  if (run_with_slots<Stock, 4>(params, position)) return;
  if (run_with_slots<Stock, 8>(params, position)) return;
  run_with_slots<Stock, most_threads>(params, position);
}

}  // namespace

bool Session::run(const Pass& pass) {
  std::ostream unread(nullptr);
  rl::test_params params;
  params.output_stream = &unread;
  params.progress_stream = &unread;
  params.context_bound = static_cast<unsigned>(pass.bound);
  params.execution_depth_limit = depth_limit;
  course = {pass};
  // Relacy's conditions wake spuriously only in its random mode, which a script may come from.
  if (pass.kind == Pass::Kind::bounded) {
    params.search_type = rl::fair_context_bound_scheduler_type;
    run_pass<rl::context_bound_scheduler>(params);
  } else {
    params.search_type = rl::random_scheduler_type;
    run_pass<rl::random_scheduler>(params);
  }
  throw_if_refused();
  return course.ended;
}

}  // namespace poolproof::stock
