#include "engine/machine/machine.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "engine/machine/fair_schedule.hpp"
#include "engine/state/allocator.hpp"

namespace poolproof::checker::detail {
namespace {

// A thread that spins must still reach a state that is saved, and a stride's length must fit a
// byte.
constexpr std::size_t longest_unbroken_run = 128;

}  // namespace

std::int32_t encode_choice(Move move, Action action) {
  return move.thread + 32 * (int(move.kind) + 4 * (move.pick + 64 * int(action)));
}

Move move_of(std::int32_t choice) {
  return {std::uint8_t(choice % 32), MoveKind(choice / 32 % 4), std::uint8_t(choice / 128 % 64)};
}

Machine::Machine(const Program& program, Findings& findings, MachineOptions options)
    : findings_(findings),
      options_(options),
      session_(*this),
      memory_(Arena::instance().memory),
      fibers_(Arena::instance().fibers),
      heaps_(Arena::instance().heaps),
      world_(memory_.world()) {
  if (options.races == MachineOptions::Races::in_the_key) {
    races_ = std::make_unique<Knowledge>(memory_);
  } else {
    races_ = std::make_unique<VectorClocks>();
  }
  if (options.conflicts != nullptr) options.conflicts->end();
  memory_.touch();
  world_.phase = Phase::explored;
  world_.thread_count = 1;
  world_.unfinished = only(0);
  launch(0, {[](void* whole) { static_cast<const Program*>(whole)->main(); },
             pointer_of<void>(word_of(&program))});
  settle();
}

void Machine::launch(int thread, Launch launch) {
  const int parent = std::exchange(current_, thread);
  launch_ = launch;
  launching_ = true;
  fibers_.prepare(thread);
  fibers_.run(thread);
  launching_ = false;
  current_ = parent;
}

ThreadSet Machine::sleepers(const Cell* condition) const {
  return threads_where([&](int thread) {
    const Request& request = request_of(thread);
    return request.action == Action::time_out &&
           (condition == nullptr || request.cell == condition);
  });
}

ThreadSet Machine::timed_sleepers() const {
  return threads_where([&](int thread) {
    const Request& request = request_of(thread);
    return request.action == Action::time_out && Patience(request.second) == Patience::timed;
  });
}

ThreadSet Machine::overdue_waiters(const Cell* condition) const {
  return threads_where([&](int thread) {
    const Request& request = request_of(thread);
    return request.action == Action::lock && overdue_on(request) == condition;
  });
}

ThreadSet Machine::ready_with(Flags flag) const {
  return ready_ & threads_where([&](int thread) { return (request_of(thread).flags & flag) != 0; });
}

// Leaves out the wait for rest, which depends on all the others.
bool Machine::is_ready(int thread) const {
  const Request& request = request_of(thread);
  switch (request.action) {
    case Action::lock:
    case Action::wake:
      return mutex_of(request)->tag != Cell::alive || can_lock(*mutex_of(request), thread);
    case Action::time_out:
      return false;
    case Action::join:
      return (world_.unfinished & only(static_cast<int>(request.first))) == 0;
    case Action::pause:
      return request.first == 0 || request.predicate_holds;
    case Action::rest:
      return Resting(request.first) == Resting::offers;
    default:
      return true;
  }
}

void Machine::update_ready() {
  ready_ = threads_where([&](int thread) { return is_ready(thread); });
  if (request_of(0).action == Action::rest && (ready_ == 0 || is_ready(0))) ready_ = only(0);
}

ThreadSet Machine::favoured() const {
  return request_of(running_).action == Action::rest ? 0 : ready_ & only(running_);
}

int Machine::picks(int thread) const {
  const Request& request = request_of(thread);
  if (request.action == Action::notify_one) {
    return std::max(std::popcount(sleepers(request.cell) | overdue_waiters(request.cell)), 1);
  }
  const bool offers = request.action == Action::rest && Resting(request.first) == Resting::offers;
  return offers ? 1 + std::popcount(timed_sleepers()) : 1;
}

void Machine::list_moves(std::vector<Move>& moves) const {
  const auto add = [&](ThreadSet threads, MoveKind kind) {
    for (threads &= ~absent_; threads != 0; threads &= threads - 1) {
      const int thread = first_of(threads);
      for (int pick = 0, count = picks(thread); pick < count; ++pick) {
        moves.push_back({std::uint8_t(thread), kind, std::uint8_t(pick)});
      }
    }
  };
  const ThreadSet first = favoured();
  add(first, MoveKind::step);
  add(ready_ & ~first, MoveKind::step);
  if (request_of(0).action == Action::rest && is_ready(0)) return;  // The offer stands for them.
  // A real wait reads the clock once it has its mutex back, so it may take a notification and still
  // report a time-out. Only a thread that can step is offered that, so it ends no rest or deadlock.
  add(timed_sleepers() | ready_with(may_expire), MoveKind::time_out);
  if (options_.spurious_wakeups) add(sleepers() | ready_with(may_fail), MoveKind::spurious_wakeup);
}

int Machine::cost(Move move) const {
  return move.kind == MoveKind::spurious_wakeup || (favoured() & ~only(move.thread)) != 0 ? 1 : 0;
}

std::int32_t Machine::choice_for(Move move) const {
  return encode_choice(move, request_of(move.thread).action);
}

void Machine::take(Move move, Pace pace) {
  ready_on_the_way_ = ready_;
  run_on_until_ = pace == Pace::until_blocked ? choices_.size() + longest_unbroken_run : 0;
  const int price = cost(move);
  preemptions_ += price;
  if (price != 0 && narrating()) options_.narrator->note_preemption();
  choices_.push_back(choice_for(move));
  if (options_.conflicts != nullptr) options_.conflicts->begin(site_of(move));
  fuel_ = fixed_phase_fuel;
  run(move);
  // An absent thread that was about to use an object finds it destroyed at its next move, unless it
  // has no next move or a new object is in its place.
  for (const Cell* cell : destroyed_) {
    if (ended_ || cell->tag == Cell::alive) findings_.note_limit(absent_thread);
  }
  settle();
}

void Machine::run(Move move) {
  memory_.touch();
  move_ = move;
  running_ = current_ = move.thread;
  fibers_.run(move.thread);
  if (!ended_ && (world_.unfinished & only(move.thread)) == 0) fibers_.retire(move.thread);
}

void Machine::settle() {
  if (options_.conflicts != nullptr) options_.conflicts->end();
  if (!ended_ && world_.phase != Phase::explored) run_fixed_phase();
  if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
  if (ended_) return;
  update_ready();
  if (ready_ == 0 && timed_sleepers() == 0) report_deadlock();
}

// Threads run until they block. If that goes on for long, they take turns at every step instead.
void Machine::run_fixed_phase() {
  FairSchedule schedule;
  fuel_ = fixed_phase_fuel;
  for (std::uint64_t steps = 0; !ended_ && world_.phase != Phase::explored; ++steps) {
    update_ready();
    if (ready_ == 0) return report_deadlock();
    if (steps == max_steps) {
      findings_.note_limit("the limit on steps");
      ended_ = true;
    } else if (fuel_ > 0) {
      const ThreadSet first = favoured();
      run({std::uint8_t(first_of(first != 0 ? first : ready_))});
      if (fuel_ == 0) schedule = {};
    } else if (schedule.repeats(key())) {
      report_livelock(choices_.size(), schedule.spinning());
    } else {
      run({std::uint8_t(schedule.next(ready_))});
    }
  }
}

void Machine::report_deadlock() {
  // No program may count on a spurious wake-up, but one may still come, and lead on to more.
  ended_ = world_.phase != Phase::explored || !options_.spurious_wakeups || sleepers() == 0 ||
           options_.halt_on == "deadlock";
  if (world_.unfinished == 0) return;
  const bool told = narrating() && ended_;
  const std::string message = told ? options_.narrator->tell_deadlock(world_) : "";
  findings_.add("deadlock", message, choices_, preemptions_);
}

void Machine::report_livelock(std::size_t cycle_start, ThreadSet spinning) {
  ended_ = true;
  Choices marked = choices_;
  if (cycle_start < marked.size()) {
    marked.insert(marked.begin() + static_cast<std::ptrdiff_t>(cycle_start), cycle_mark);
  }
  const std::string message = narrating() ? options_.narrator->tell_livelock(spinning) : "";
  findings_.add("deadlock", message, marked, preemptions_);
}

Machine::Snapshot Machine::save() {
  return {memory_.commit(), races_->mark(), choices_.size(), running_, preemptions_, ready_};
}

void Machine::restore(const Snapshot& snapshot) {
  if (choices_.size() == snapshot.choices && !ended_) return;
  memory_.restore(snapshot.memory);
  races_->restore(snapshot.races);
  choices_.resize(snapshot.choices);
  running_ = snapshot.running;
  preemptions_ = snapshot.preemptions;
  ended_ = launching_ = in_step_ = false;
  ready_ = snapshot.ready;
}

// An absent thread's request is all zeros, which is a load. So it counts as ready, and there is no
// rest and no deadlock while any thread is absent.
void Machine::resume_without(ThreadSet absent) {
  static_assert(Action{} == Action::load);
  memory_.touch();
  absent_ = absent;
  destroyed_.clear();
  choices_.clear();
  ended_ = launching_ = in_step_ = false;
  settle();
}

void Machine::finish() {
  observe();  // Other threads must get their chance before the end.
  ended_ = true;
  side = Side::checker;
  fibers_.escape();
}

void Machine::fail(std::string_view property, std::string_view message) {
  violate(property, message);
  finish();
}

void Machine::refuse(std::string_view message) {
  error_ = std::make_exception_ptr(BadProgram(std::string(message)));
  finish();
}

void Machine::hit_limit(std::string_view limit) {
  findings_.note_limit(limit);
  finish();
}

// Off a fiber, this was only a look at whether some thread can step.
void Machine::trespass() {
  side = Side::checker;
  memory_.hide_stacks(0);
  findings_.note_limit(absent_thread);
  if (!fibers_.on_fiber()) return;
  ended_ = true;
  fibers_.escape_from_fault();
}

void Machine::fault(const void* address) {
  side = Side::checker;
  if (!memory_.is_guard(address)) {
    findings_.add("crash", "A thread follows a null or wild pointer.", choices_, preemptions_);
  } else {
    findings_.note_limit("the limit on a thread's stack");
  }
  observe();
  ended_ = true;
  fibers_.escape_from_fault();
}

}  // namespace poolproof::checker::detail
