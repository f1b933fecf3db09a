// Relacy's two schedulers, with what a scenario needs and they lack: phases, rest, awaited
// conditions, and a record of the choices. Outside setup and closing, every choice is Relacy's.
#pragma once

#include "stock/inside/relacy.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <bit>
#include <span>
#include <utility>

namespace poolproof::stock {

/// It outlives each rl::run_test, so a search goes on after an execution that Relacy gives up.
class Scheduler {
 public:
  virtual ~Scheduler() = default;

  static inline Scheduler* current = nullptr;

  virtual void begin_execution(rl::iteration_t seed) = 0;
  virtual bool end_execution() = 0;  ///< Says whether a bounded search has no other left.
  virtual rl::thread_id_t next_thread(rl::unpark_reason& reason) = 0;
  virtual unsigned pick(unsigned limit) = 0;
  virtual bool park(bool is_timed, bool may_wake_spuriously) = 0;  ///< False for a deadlock.
  virtual void unpark(rl::thread_id_t thread) = 0;
  virtual rl::thread_id_t start_thread() = 0;
  virtual rl::thread_finish_result finish_thread() = 0;
  virtual bool offer_time_out() = 0;
  [[nodiscard]] virtual bool has_spare_slot() const = 0;
};

/// The Itanium ABI's record of a thread's exceptions, which fibers would otherwise share.
struct Exceptions {
  static Exceptions& running() {
    return *static_cast<Exceptions*>(static_cast<void*>(abi::__cxa_get_globals()));
  }

  void* caught = nullptr;
  unsigned uncaught = 0;
};

/// A recorded choice is `number + most_threads * kind`. The kind is an rl::unpark_reason if the
/// number is the next thread, and this if it is a pick among waiters.
inline constexpr int pick_kind = 3;

template <template <rl::thread_id_t> class Stock, int slots>
class Directed final : public Scheduler, public Stock<slots> {
  using Base = Stock<slots>;
  using Thread = typename Base::thread_info_t;

 public:
  Directed(rl::test_params& params, typename Base::shared_context_t& shared)
      : Base(params, shared, slots - 1) {}

  void begin_execution(rl::iteration_t seed) override {
    this->running_threads.clear();
    Base::iteration_begin(seed);
    // So that a thread's slot is its number.
    std::reverse(this->dynamic_threads_, this->dynamic_threads_ + slots - 1);
    exceptions_ = {};
    last_turns_ = {};
  }

  bool end_execution() override { return Base::iteration_end(); }

  rl::thread_id_t next_thread(rl::unpark_reason& reason) override {
    wake_awaiting();
    const rl::thread_id_t previous = now_.running;
    now_.running = choose(reason);
    this->thread_ = &this->threads_[now_.running];
    if (now_.running != previous) {
      exceptions_[previous] = std::exchange(running_exceptions_, exceptions_[now_.running]);
    }
    return now_.running;
  }

  unsigned pick(unsigned limit) override {
    if (limit == 1 || !is_explored()) return 0;
    const int first = most_threads * pick_kind;
    const int choice = session_.is_replay()
                           ? read_script(first, first + static_cast<int>(limit))
                           : first + static_cast<int>(Base::rand(limit, rl::sched_type_user));
    session_.record(choice);
    return static_cast<unsigned>(choice - first);
  }

  bool park(bool is_timed, bool may_wake_spuriously) override {
    Base::park_current_thread(is_timed, may_wake_spuriously);
    return !is_stuck();
  }

  void unpark(rl::thread_id_t thread) override { Base::unpark_thread(thread); }
  rl::thread_id_t start_thread() override { return Base::create_thread(); }
  [[nodiscard]] bool has_spare_slot() const override { return this->dynamic_thread_count_ > 0; }

  /// Relacy would run the spare slots as threads, in every order, so it is not shown them.
  rl::thread_finish_result finish_thread() override {
    const rl::thread_id_t spare = std::exchange(this->dynamic_thread_count_, 0);
    Base::thread_finished();
    this->dynamic_thread_count_ = spare;
    if (this->finished_thread_count_ + spare == slots) return rl::thread_finish_result_last;
    return is_stuck() ? rl::thread_finish_result_deadlock : rl::thread_finish_result_normal;
  }

  bool offer_time_out() override {
    const std::span<Thread* const> pending = timed();
    if (pending.empty()) return false;
    if (!is_explored()) {
      now_.due = std::ranges::min(pending, {}, &Thread::index_)->index_;
    } else if (const unsigned index = pick(pending.size() + 1); index < pending.size()) {
      now_.due = pending[index]->index_;
    }
    return now_.due.has_value();
  }

 private:
  [[nodiscard]] bool is_explored() const { return now_.phase == checker::Phase::explored; }
  [[nodiscard]] bool can_step(rl::thread_id_t thread) const {
    return this->threads_[thread].state_ == rl::thread_state_running;
  }
  [[nodiscard]] std::span<Thread* const> timed() const {
    return {this->timed_threads_, this->timed_threads_ + this->timed_thread_count_};
  }
  [[nodiscard]] std::span<Thread* const> woken_spuriously() const {
    return {this->spurious_threads_, this->spurious_threads_ + this->spurious_thread_count_};
  }

  void wake_awaiting() {
    for (Threads left = now_.awaiting; left != 0; left &= left - 1) {
      const int thread = std::countr_zero(left);
      const auto [ready, argument] = now_.awaited[thread];
      if (!ready(argument)) continue;
      now_.awaiting &= ~(Threads{1} << thread);
      unpark(thread);
    }
  }

  bool is_stuck() {
    wake_awaiting();
    if (this->running_threads_count > 0 || now_.awaits_rest) return false;
    return timed().empty() || !is_explored();
  }

  rl::thread_id_t choose(rl::unpark_reason& reason) {
    if (now_.due) {
      reason = rl::unpark_reason_timeout;
      unpark(*now_.due);
      return *std::exchange(now_.due, std::nullopt);
    }
    if (this->running_threads_count == 0 && now_.awaits_rest) {
      now_.awaits_rest = false;
      unpark(0);
      return 0;
    }
    return is_explored() ? explore(reason) : take_turns();
  }

  rl::thread_id_t explore(rl::unpark_reason& reason) {
    const bool could_go_on = can_step(now_.running);
    // Relacy takes each wait for a yield. That would block the waiter's time-out: a false deadlock.
    const rl::thread_id_t next =
        session_.is_replay() ? follow_script(reason) : Base::schedule(reason, /*yield=*/0);
    session_.record(next + most_threads * reason);
    ++session_.result.states;
    if ((could_go_on && next != now_.running) || reason == rl::unpark_reason_spurious) {
      ++now_.preemptions;
      now_.just_preempted = true;
      if (could_go_on && next != now_.running) now_.preempted = now_.running;
    }
    return next;
  }

  /// The thread that has gone longest without a step.
  rl::thread_id_t take_turns() {
    const auto place = [&](rl::thread_id_t each) { return std::pair(last_turns_[each], each); };
    const rl::thread_id_t next = std::ranges::min(this->running_threads, {}, place);
    last_turns_[next] = ++turns_;
    return next;
  }

  rl::thread_id_t follow_script(rl::unpark_reason& reason) {
    const int choice = read_script(0, most_threads * pick_kind);
    const rl::thread_id_t thread = choice % most_threads;
    reason = static_cast<rl::unpark_reason>(choice / most_threads);
    if (reason == rl::unpark_reason_normal) {
      if (thread >= now_.threads || !can_step(thread)) diverge();
      return thread;
    }
    const auto waiters = reason == rl::unpark_reason_timeout ? timed() : woken_spuriously();
    if (std::ranges::count(waiters, thread, &Thread::index_) == 0) diverge();
    unpark(thread);
    return thread;
  }

  int read_script(int least, int end) {
    const std::optional<std::int32_t> choice = session_.next_in_script();
    if (!choice) finish();
    if (*choice < least || *choice >= end) diverge();
    return *choice;
  }

  [[noreturn]] static void diverge() { hit_limit("a choice that the program does not offer"); }

  Session& session_ = Session::current();
  Execution& now_ = session_.execution;
  Exceptions& running_exceptions_ = Exceptions::running();
  std::array<Exceptions, slots> exceptions_{};
  std::array<std::uint64_t, slots> last_turns_{};
  std::uint64_t turns_ = 0;
};

}  // namespace poolproof::stock
