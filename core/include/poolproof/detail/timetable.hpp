// The state behind a scheduler: its entries, and the loop of the thread that keeps time.
//
// An entry goes round  waiting -> handed -> running -> waiting,  and out from any of them through
// `leaving`. Only a run's end or its ticket's loss puts it back to wait, so an entry has at most
// one ticket, and never runs beside itself. The thread that makes it running or leaving holds it:
// no other touches its task, which is run and destroyed outside the lock.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <utility>

#include <poolproof/detail/cadence.hpp>
#include <poolproof/detail/pool_share.hpp>
#include <poolproof/detail/wait_within.hpp>

namespace poolproof::detail {

/// Which of the entries that have not started a shutdown drops. Each drops all that the last does.
enum class Closing : std::uint8_t { none, periodic, all };

template <Runtime R>
class Timetable {
 public:
  using Task = BasicTask<R>;
  using Moment = typename Cadence<R>::Moment;
  static constexpr Moment never = Cadence<R>::never;

  explicit Timetable(BasicThreadPool<R>& pool) : pool_(pool) {}

  /// `future` is the task's, and is not yet known to any other thread.
  void add(Task task, Completion<R>& future, Cadence<R> cadence, TaskOptions options) {
    const Shared<Entry> entry(new Entry(*this, std::move(task), cadence, options));
    const Lock lock(mutex_);
    if (state_->closing != Closing::none) {
      throw RejectedExecution("poolproof: task refused: the scheduler is shut down");
    }
    entry->place->slot = state_->waiting.emplace(cadence.first, entry);
    entry->attachment = entry;
    future.attach(*entry);
    announce(*entry);
  }

  /// The timer thread's body.
  void keep_time() {
    while (const Shared<Entry> entry = next_due()) {
      Task ticket(Ticket{{}, entry}, entry->options);
      try {
        pool_.execute(ticket);
      } catch (...) {
        if (thread_is_ending()) throw;
        ticket.reset(pool_.is_shutdown() ? DropReason::shut_down : DropReason::discarded);
      }
    }
  }

  void close(Closing closing) {
    Entry* doomed = doom(closing);
    if (closing == Closing::all) stop_.request_stop();
    while (doomed != nullptr) {
      const Shared<Entry> entry(std::exchange(doomed, doomed->next_doomed));
      retire(*entry, DropReason::shut_down);
    }
  }

  bool is_closed() {
    const Lock lock(mutex_);
    return state_->closing != Closing::none;
  }

  std::size_t size() {
    const Lock lock(mutex_);
    return state_->waiting.size() + state_->out.size();
  }

  bool is_in_a_task() {
    const Lock lock(mutex_);
    return std::any_of(state_->out.begin(), state_->out.end(), is_mine);
  }

  bool await_termination(const BasicWaitLimit<R>& limit) {
    return wait_within<R>(limit, mutex_, emptied_, [this] {
      return state_->closing != Closing::none && state_->waiting.empty() && state_->out.empty();
    });
  }

  /// After close(Closing::all): waits for the entries that other threads hold.
  void await_others() {
    Lock lock(mutex_);
    while (!std::all_of(state_->out.begin(), state_->out.end(), is_mine)) emptied_.wait(lock);
  }

  Count<R> owners;  ///< The scheduler, the timer thread and each entry.
  typename R::Thread timer;

 private:
  friend struct Inspector<R>;
  using Lock = typename R::template Lock<typename R::Mutex>;

  enum class Stage : std::uint8_t { waiting, handed, running, leaving };

  struct Entry;
  using Book = std::multimap<Moment, Shared<Entry>>;  ///< Equal times keep their order.

  struct Place {
    Stage stage = Stage::waiting;
    typename Book::iterator slot;
    typename R::ThreadId holder{};
    bool ended = false;  ///< Its future is ready.
  };

  /// As a continuation of its own future, it hears of a cancellation at once.
  struct Entry final : Continuation {  // NOLINT(*-virtual-class-destructor): it is final
    Entry(Timetable& owner, Task work, Cadence<R> when, TaskOptions how)
        : table(&owner), cadence(when), options(how), task(std::move(work)), place(owner.mutex_) {}

    void fire(Agenda& /*agenda*/) override {
      const Shared<Entry> self = std::move(attachment);
      table->withdraw(*this);
    }

    Count<R> owners;
    Shared<Timetable> table;
    const Cadence<R> cadence;
    const TaskOptions options;
    typename R::template Plain<Task> task;
    typename R::template Guarded<Place> place;
    Shared<Entry> attachment;  ///< The future's share.
    Entry* next_doomed = nullptr;
  };

  /// What the pool gets when an entry is due.
  struct Ticket : UsesAgenda {
    Ending compute(const typename R::StopToken& pool_token, Agenda& agenda) {
      const Shared<Entry> due = std::move(entry);
      return due ? due->table->run(*due, pool_token, agenda) : Ending::returned;
    }
    void drop(DropReason reason) noexcept {
      if (const Shared<Entry> due = std::move(entry)) due->table->miss(*due, reason);
    }
    bool is_cancelled() { return entry && entry->table->has_left(*entry); }

    Shared<Entry> entry;
  };

  struct State {
    Book waiting;
    Book out;  ///< The entries at every other stage.
    Closing closing = Closing::none;
  };

  static bool is_mine(const typename Book::value_type& slot) {
    const Place& place = *slot.second->place;
    return place.stage >= Stage::running && place.holder == R::this_thread();
  }

  // The callers of these hold the lock. An entry keeps its node, so none of them allocates.

  static Moment due_of(const Entry& entry) { return entry.place->slot->first; }

  void move_to(Stage stage, Entry& entry) {
    Place& place = *entry.place;
    if (place.stage == Stage::waiting) {
      place.slot = state_->out.insert(state_->waiting.extract(place.slot));
    }
    place.stage = stage;
    place.holder = R::this_thread();
  }

  /// Has the entry wait for `due`, or else says false and makes it leave.
  bool repeat(Entry& entry, Moment due) {
    Place& place = *entry.place;
    if (entry.cadence.pace == Pace::once || place.ended || state_->closing != Closing::none) {
      move_to(Stage::leaving, entry);
      return false;
    }
    auto node = state_->out.extract(place.slot);
    node.key() = due;
    place = {Stage::waiting, state_->waiting.insert(std::move(node))};
    announce(entry);
    return true;
  }

  void announce(Entry& entry) {
    if (entry.place->slot == state_->waiting.begin()) head_changed_.notify_one();
  }

  // The rest take the lock.

  /// Returns nothing once no entry can ever be due.
  Shared<Entry> next_due() {
    Lock lock(mutex_);
    while (state_->closing != Closing::all) {
      const Moment due = state_->waiting.empty() ? never : state_->waiting.begin()->first;
      if (due == never) {
        head_changed_.wait(lock);
      } else if (const Moment now = R::Clock::now(); now < due) {
        head_changed_.wait_until(lock, R::deadline_after(due - now));
      } else {
        Shared<Entry> entry = state_->waiting.begin()->second;
        move_to(Stage::handed, *entry);
        return entry;
      }
    }
    return {};
  }

  Ending run(Entry& entry, const typename R::StopToken& pool_token, Agenda& agenda) {
    Lock lock(mutex_);
    if (entry.place->stage != Stage::handed) return Ending::cancelled;
    move_to(Stage::running, entry);
    lock.unlock();
    Ending ending{};
    try {
      auto pass_on = [this] { stop_.request_stop(); };
      const typename R::template StopCallback<decltype(pass_on)> link(pool_token, pass_on);
      ending = entry.task.write().run(stop_.get_token(), agenda);
    } catch (...) {  // Only the end of the thread comes here.
      retire(entry, DropReason::abandoned);
      throw;
    }
    agenda.before_result();  // The next run may be due at once, and need this worker.
    lock.lock();
    if (repeat(entry, entry.cadence.after_run(due_of(entry)))) return ending;
    lock.unlock();
    retire(entry, DropReason::shut_down);
    return ending;
  }

  /// The pool let the ticket go. A busy moment costs a periodic task one run, and not all the rest.
  void miss(Entry& entry, DropReason reason) {
    Lock lock(mutex_);
    if (entry.place->stage != Stage::handed) return;
    if (pool_.is_shutdown()) {
      move_to(Stage::leaving, entry);
    } else if (repeat(entry, entry.cadence.after_miss(due_of(entry)))) {
      return;
    }
    lock.unlock();
    retire(entry, reason);
  }

  void withdraw(Entry& entry) {
    Lock lock(mutex_);
    entry.place->ended = true;
    if (entry.place->stage >= Stage::running) return;
    move_to(Stage::leaving, entry);
    lock.unlock();
    retire(entry, DropReason::cancelled);
  }

  bool has_left(Entry& entry) {
    const Lock lock(mutex_);
    return entry.place->stage == Stage::leaving;
  }

  /// Takes hold of the entries that `closing` drops, and returns them as a list.
  Entry* doom(Closing closing) {
    const Lock lock(mutex_);
    state_->closing = (std::max)(state_->closing, closing);
    Entry* doomed = nullptr;
    for (Book* book : {&state_->out, &state_->waiting}) {
      for (auto slot = book->begin(); slot != book->end();) {
        Entry& entry = *(slot++)->second;
        if (entry.place->stage >= Stage::running) continue;
        if (closing == Closing::periodic && entry.cadence.pace == Pace::once) continue;
        move_to(Stage::leaving, entry);
        entry.next_doomed = std::exchange(doomed, &entry);
      }
    }
    head_changed_.notify_one();
    emptied_.notify_all();
    return doomed;
  }

  /// By the entry's holder, which owns a share of it. `reason` is for a future that is not ready.
  void retire(Entry& entry, DropReason reason) {
    entry.task.write().reset(reason);
    const Lock lock(mutex_);
    entry.place->stage = Stage::leaving;
    state_->out.erase(entry.place->slot);
    if (state_->closing != Closing::none) emptied_.notify_all();
  }

  const PoolShare<R> pool_;
  typename R::StopSource stop_;
  typename R::Mutex mutex_;
  typename R::template Guarded<State> state_{mutex_};
  typename R::Condition head_changed_;
  typename R::Condition emptied_;
};

}  // namespace poolproof::detail
