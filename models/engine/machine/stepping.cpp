// When a thread may go on to its next operation without being suspended.
#include <algorithm>
#include <bit>
#include <functional>
#include <utility>

#include "engine/machine/machine.hpp"
#include "engine/state/allocator.hpp"

namespace poolproof::checker::detail {

bool Machine::announce(const Request& request, const void* frame) {
  if (in_step_) refuse("A watcher or a predicate of model::await takes a step.");
  if (request.action == Action::rest && current_ != 0) refuse("Only thread 0 may wait for rest.");
  if (request.action == Action::rest && Resting(request.first) == Resting::offers) {
    inspect_threads();
  }
  check_room();
  Request& pending = request_of(current_);
  pending = request;
  pending.depth = word_of(memory_.stack_top(current_)) - word_of(frame);
  if ((request.flags & weaker_order) != 0) findings_.weaker_orders = true;
  if (request.action <= Action::notify_all) checked(request.cell);
  if (request.action == Action::wait) checked(mutex_of(request));
  move_ = {static_cast<std::uint8_t>(current_)};
  return may_go_on() && resumed();
}

bool Machine::resumed() {
  while (!execute(move_)) {
    move_ = {static_cast<std::uint8_t>(current_)};
    if (!may_go_on()) return false;
  }
  return true;
}

bool Machine::may_go_on() {
  refresh_predicates();
  if ((world_.unfinished & only(current_)) == 0) return false;
  const Action action = request_of(current_).action;
  if (world_.phase != Phase::explored) {
    return !launching_ && fuel_ > 0 && is_ready(current_);
  }
  Conflicts* const conflicts = options_.conflicts;
  // Others conflict with this step even if it blocks for ever, so its site is always looked up.
  Conflicts::Site* const site = conflicts != nullptr ? &site_of(current_) : nullptr;
  if (launching_ || action == Action::rest || !is_ready(current_)) return false;
  const int other_endings = may_expire | (options_.spurious_wakeups ? may_fail : unordered);
  if (picks(current_) > 1 || (request_of(current_).flags & other_endings) != 0) return false;
  if (!(site != nullptr && conflicts->extend(*site)) && !may_run_on(site)) return false;
  choices_.push_back(choice_for(move_));
  return true;
}

bool Machine::may_run_on(Conflicts::Site* site) {
  if (choices_.size() >= run_on_until_) return false;
  const Action action = request_of(current_).action;
  if (action == Action::lock || action == Action::try_lock || action == Action::wake) {
    // This may block a thread that could have stepped, which the search for a livelock must know.
    ready_on_the_way_ |= threads_where([&](int thread) { return is_ready(thread); });
  }
  if (site != nullptr) options_.conflicts->begin(*site);
  return true;
}

void Machine::refresh_predicates() {
  for (ThreadSet left = world_.unfinished; left != 0; left &= left - 1) {
    Request& request = request_of(first_of(left));
    if (request.action != Action::pause || request.first == 0) continue;
    in_step_ = true;
    side = Side::predicate;
    const bool holds = (*pointer_of<const std::function<bool()>>(request.first))();
    side = Side::checker;
    in_step_ = false;
    if (std::exchange(request.predicate_holds, holds) != holds && first_of(left) != current_) {
      ready_on_the_way_ |= holds ? 0 : only(first_of(left));
      observe();
    }
  }
}

// Once a thread has joined all the others, any that starts later will descend from it.
ThreadSet Machine::threads_apart_from(int thread) const {
  ThreadSet joined = world_.threads[thread].joined;
  if (const Request& request = request_of(thread); request.action == Action::join) {
    joined |= only(static_cast<int>(request.first)) | world_.threads[request.first].joined;
  }
  const auto started = static_cast<ThreadSet>((std::uint64_t{1} << world_.thread_count) - 1);
  return (joined | only(thread)) == started ? ~ThreadSet{0} : joined;
}

Conflicts::Site& Machine::site_of(int thread) {
  const ThreadRecord& record = world_.threads[thread];
  const Request& request = record.request;
  SiteKey key{std::bit_cast<std::uint64_t>(request.where),
              record.held,
              threads_apart_from(thread),
              0,
              static_cast<std::uint16_t>(request.depth),
              request.action,
              static_cast<std::uint8_t>(thread),
              record.birth};
  if (request.cell != nullptr) key.object = memory_.offset_of(request.cell);
  if (request.action == Action::join) key.object = pseudo::end_of(request.first);
  if (request.action == Action::wait ||
      (request.action == Action::unlock && request.cell->value == 1)) {
    drop(key.held, memory_.offset_of(mutex_of(request)));
  }
  Conflicts::Site*& last = last_sites_[thread];
  last = &options_.conflicts->site_after(last, key);
  Conflicts::Site& site = *last;
  // The key holds neither a wait's mutex nor which way a count goes.
  if (site.accesses.empty() || request.action == Action::wait || request.action == Action::wake ||
      (request.flags & counts) != 0) {
    record_uses(site, request);
  }
  if (const Cell* condition = overdue_on(request)) {
    // Nothing holds it there, so other waiters must be tried while it is.
    options_.conflicts->record(site, memory_.offset_of(condition), Use::write);
  }
  return site;
}

// A time-out is one kind of step, whether it finds its thread asleep or already woken.
Conflicts::Site& Machine::site_of(Move move) {
  Conflicts::Site& site = site_of(move.thread);
  const bool late = move.kind == MoveKind::time_out && site.key.action == Action::wake;
  return late ? time_out_site(site) : site;
}

Conflicts::Site& Machine::time_out_site(const Conflicts::Site& of_wait) const {
  SiteKey key = of_wait.key;
  key.action = Action::time_out;
  return options_.conflicts->site(key);
}

void Machine::record_uses(Conflicts::Site& site, const Request& request) {
  Conflicts& conflicts = *options_.conflicts;
  const Offset object = site.key.object;
  const bool reenters = std::ranges::find(site.key.held, object) != site.key.held.end();
  // A watcher is told the count's value.
  if ((request.flags & counts) != 0 && options_.counts_commute && request.cell->watcher == 0) {
    return conflicts.record(site, object, counts_down(request) ? Use::count_down : Use::count_up);
  }
  switch (request.action) {
    case Action::load:
    case Action::time_out:
      return conflicts.record(site, object, Use::read);
    case Action::lock:
    case Action::unlock:
      return reenters ? void() : conflicts.record(site, object, Use::hold);
    case Action::wait: {
      // It may stop waiting at any moment, whether or not this search gets to try that.
      const bool timed = Patience(request.second) == Patience::timed;
      if (timed || options_.spurious_wakeups) {
        conflicts.record(time_out_site(site), object, Use::read);
      }
      if (timed) conflicts.record(time_out_site(site), pseudo::clock, Use::write);
      conflicts.record(site, object, Use::read);
      [[fallthrough]];
    }
    case Action::wake:
      return conflicts.record(site, memory_.offset_of(mutex_of(request)), Use::hold);
    case Action::spawn:
      return conflicts.record(site, pseudo::numbering, Use::write);
    case Action::join:
      return conflicts.record(site, object, Use::hold);
    case Action::exit:
      return conflicts.record(site, pseudo::end_of(site.key.thread), Use::hold);
    case Action::pause:
    case Action::rest:
      site.traits->races = site.traits->contends = true;
      return;
    default:
      return conflicts.record(site, object, Use::write);
  }
}

}  // namespace poolproof::checker::detail
