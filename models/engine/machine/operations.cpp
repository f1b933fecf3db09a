// What each operation does.
#include <algorithm>
#include <bit>
#include <utility>

#include "engine/machine/machine.hpp"
#include "engine/state/allocator.hpp"

namespace poolproof::checker::detail {
namespace {

std::uint64_t combine(Arithmetic arithmetic, std::uint64_t value, std::uint64_t operand) {
  switch (arithmetic) {
    case Arithmetic::add:
      return value + operand;
    case Arithmetic::bit_and:
      return value & operand;
    case Arithmetic::bit_or:
      return value | operand;
    case Arithmetic::bit_xor:
      return value ^ operand;
    default:
      return operand;
  }
}

}  // namespace

// Returns false if the thread has more to do before it returns to the program.
bool Machine::execute(Move move) {
  Request& request = request_of(current_);
  const Request asked = request;
  at_rest_ = asked.action == Action::rest;
  if (fuel_ > 0) --fuel_;
  if (asked.action == Action::time_out || move.kind == MoveKind::time_out) {
    move.kind == MoveKind::time_out ? time_out(current_) : wake(current_, Waking::spurious);
    return false;
  }
  if (asked.action == Action::rest) {
    rest(asked, move);
    request = {};
    return true;
  }
  Operation operation{
      .action = asked.action, .thread = current_, .object = asked.cell, .where = asked.where};
  failed_spuriously_ = operation.spurious = move.kind == MoveKind::spurious_wakeup;
  perform(request, operation, move);
  const bool done = asked.action != Action::wait && asked.action != Action::exit;
  if (done) request = {};
  announce_done(operation, asked.cell);
  if (asked.action == Action::spawn) {
    launch(static_cast<int>(operation.after),
           {pointer_of<void(void*)>(asked.first), pointer_of<void>(asked.second)});
  }
  const bool tells_before = asked.action <= Action::compare;
  result_ = tells_before                       ? operation.before
            : asked.action == Action::try_lock ? operation.succeeded
                                               : operation.after;
  return done;
}

void Machine::perform(Request& request, Operation& operation, Move move) {
  switch (request.action) {
    case Action::lock:
    case Action::try_lock:
      operation.succeeded = can_lock(checked(request.cell), current_);
      if (operation.succeeded) {
        take_mutex(*request.cell, 1);
      } else if (request.cell->owner == current_ + 1) {
        announce_done(operation, request.cell);
        fail("data-race", "A thread tries to lock a mutex that it already holds.");
      }
      break;
    case Action::unlock:
      if (request.first != 0) require_one_mutex(checked(overdue_on(request)), request.cell);
      give_mutex(checked(request.cell), 1);
      break;
    case Action::wait:
      require_one_mutex(checked(request.cell), mutex_of(request));
      request.held = static_cast<std::uint8_t>(checked(mutex_of(request)).value);
      give_mutex(*mutex_of(request), request.held);
      request.action = Action::time_out;
      break;
    case Action::wake:
      take_mutex(checked(mutex_of(request)), request.held);
      operation.succeeded = Waking(request.second) != Waking::spurious;
      operation.after = Waking(request.second) == Waking::timed_out ? 1 : 0;
      break;
    case Action::notify_one:
    case Action::notify_all:
      operation.after = notify(request, move.pick);
      break;
    case Action::spawn:
      operation.after = spawn(request.flags);
      break;
    case Action::join:
      operation.after = request.first;
      operation.object = pointer_of<void>(request.second);
      join(static_cast<int>(request.first));
      break;
    case Action::exit:
      exit_thread();
      break;
    case Action::pause:
      break;
    default:
      access_atomic(request, operation);
  }
}

void Machine::access_atomic(const Request& request, Operation& operation) {
  Cell& cell = checked(request.cell);
  const Offset offset = memory_.offset_of(&cell);
  const bool stores = request.action == Action::store;
  operation.before = cell.value;
  operation.succeeded =
      request.action != Action::compare || (cell.value == request.second && !operation.spurious);
  const Flags acquiring = operation.succeeded ? acquires : acquires_on_failure;
  if (counts_down(request) && static_cast<std::int32_t>(cell.value) <= 1) {
    use(&cell, Use::write);  // Now it matters who comes last.
    races_->acquire(current_, offset);
  }
  if (!stores && (request.flags & acquiring) != 0) races_->acquire(current_, offset);
  if (request.action != Action::load && operation.succeeded) {
    const auto how =
        request.action == Action::modify ? Arithmetic(request.second) : Arithmetic::replace;
    const unsigned unused_bits = 64 - 8 * (cell.kind % Cell::address);
    cell.value = combine(how, cell.value, request.first) << unused_bits >> unused_bits;
    if (stores) races_->forget_object(offset);  // A store ends the release sequence.
    if ((request.flags & releases) != 0) races_->release(current_, offset);
  }
  operation.after = cell.value;
}

void Machine::require_one_mutex(const Cell& condition, const Cell* mutex) {
  const ThreadSet waiters = sleepers(&condition) | overdue_waiters(&condition);
  if (waiters == 0 || mutex_of(request_of(first_of(waiters))) == mutex) return;
  fail("data-race", "Two threads wait on one condition with different mutexes.");
}

// The picks count the sleepers first, and then the overdue waiters.
ThreadSet Machine::notify(const Request& request, int pick) {
  const ThreadSet asleep = sleepers(&checked(request.cell));
  const ThreadSet overdue = overdue_waiters(request.cell);
  ThreadSet chosen = asleep | overdue;
  if (request.action == Action::notify_one && chosen != 0) {
    const int beyond = pick - std::popcount(asleep);
    chosen = only(beyond < 0 ? first_of(asleep, pick) : first_of(overdue, beyond));
  }
  for (ThreadSet left = chosen & asleep; left != 0; left &= left - 1) {
    wake(first_of(left), Waking::notified);
  }
  for (ThreadSet left = chosen & overdue; left != 0; left &= left - 1) {
    request_of(first_of(left)).first = 0;
  }
  return chosen;
}

void Machine::take_mutex(Cell& mutex, std::uint64_t times) {
  mutex.value += times;
  if (std::exchange(mutex.owner, current_ + 1) != 0) return;
  Held& held = world_.threads[current_].held;
  auto* const vacant = std::ranges::find(held, 0U);
  if (vacant != held.end()) *vacant = memory_.offset_of(&mutex);
  races_->acquire(current_, memory_.offset_of(&mutex));
  races_->forget_object(memory_.offset_of(&mutex));  // The holder will tell it again.
}

void Machine::give_mutex(Cell& mutex, std::uint64_t times) {
  if (mutex.owner != current_ + 1) {
    fail("data-race", "A thread gives up a mutex that it does not hold.");
  }
  mutex.value -= times;
  if (mutex.value != 0) return;
  mutex.owner = 0;
  drop(world_.threads[current_].held, memory_.offset_of(&mutex));
  races_->release(current_, memory_.offset_of(&mutex));
}

void Machine::wake(int thread, Waking reason) {
  Request& request = request_of(thread);
  // The program cannot tell the two apart, so they are one state unless somebody is looking.
  const bool seen = narrating() || request.cell->watcher != 0;
  const bool has_time = reason != Waking::timed_out && Patience(request.second) == Patience::timed;
  request.action = Action::wake;
  request.flags = has_time ? may_expire : Flags{};
  request.second = std::uint64_t(reason == Waking::spurious && !seen ? Waking::notified : reason);
}

void Machine::time_out(int thread) {
  if (std::exchange(world_.epoch_was_read, false)) ++world_.epoch;
  const Request& request = request_of(thread);
  const bool was_woken = request.action == Action::wake;
  wake(thread, Waking::timed_out);
  const int caller = std::exchange(current_, thread);
  announce_done({.action = Action::time_out,
                 .thread = thread,
                 .object = request.cell,
                 .before = was_woken ? 1U : 0U,
                 .where = request.where},
                request.cell);
  current_ = caller;
}

void Machine::rest(const Request& request, Move move) {
  result_ = 0;
  if (Resting(request.first) == Resting::awaits) {
    fuel_ = fixed_phase_fuel;
    for (int thread = 1; thread < int(world_.thread_count); ++thread) races_->order(thread, 0);
    return announce_done({.action = Action::rest, .where = request.where}, nullptr);
  }
  const int pick = world_.phase == Phase::explored ? move.pick : 1;
  const ThreadSet pending = timed_sleepers();
  if (pick == 0 || pending == 0) return;
  time_out(first_of(pending, pick - 1));
  result_ = 1;
}

int Machine::spawn(Flags flags) {
  if (world_.thread_count == max_threads) hit_limit("the limit of 32 threads");
  const int child = static_cast<int>(world_.thread_count++);
  world_.unfinished |= only(child);
  world_.threads[child].birth = ++world_.threads[current_].children * max_threads + current_;
  races_->order(current_, child);
  if ((flags & reuses_id) != 0) reuse_identity(child);
  return child;
}

// A program that is right when an identity is reused is right when it is not, so it always is.
void Machine::reuse_identity(int child) {
  for (ThreadSet left = world_.spare_identities; left != 0; left &= left - 1) {
    use_pseudo(pseudo::end_of(first_of(left)), Use::read);
  }
  const ThreadSet ended = world_.spare_identities & ~world_.unfinished;
  if (ended == 0) return;
  const int latest = static_cast<int>(std::bit_width(ended)) - 1;
  world_.spare_identities &= ~only(latest);
  world_.reused_identities[child] = static_cast<std::uint8_t>(identity_of(latest) + 1);
}

void Machine::join(int thread) {
  races_->order(thread, current_);
  world_.threads[current_].joined |= only(thread) | std::exchange(world_.threads[thread].joined, 0);
}

void Machine::exit_thread() {
  world_.unfinished &= ~only(current_);
  heaps_.unpin_all(current_);
  races_->finish_thread();
}

void Machine::announce_done(const Operation& operation, const Cell* cell) {
  if (narrating()) narrate(operation);
  if (cell == nullptr || cell->tag != Cell::alive || cell->watcher == 0) return;
  const bool outer = std::exchange(in_step_, true);
  side = Side::program;
  world_.watchers[cell->watcher - 1](operation);
  side = Side::checker;
  in_step_ = outer;
}

}  // namespace poolproof::checker::detail
