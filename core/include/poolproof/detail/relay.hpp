// A way into a pool that never refuses while the pool runs, for callers that cannot bear a refusal.
//
// The handlers wait here, and the pool gets one ticket for each, which runs the oldest. A ticket
// that the pool refuses or drops is owed, and the courier offers another when there is room. So
// there are always as many handlers as tickets, counting those that are owed.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <utility>

#include <poolproof/basic_thread_pool.hpp>
#include <poolproof/detail/wait_within.hpp>

namespace poolproof::detail {

template <Runtime R>
class Relay {
 public:
  using Task = BasicTask<R>;

  /// The pool must outlive the call of close().
  static Shared<Relay> open(BasicThreadPool<R>& pool) {
    Shared<Relay> relay(new Relay(pool));
    relay->courier_ = typename R::Thread([self = &*relay] { self->deliver(); });
    return relay;
  }

  /// Neither waits for room nor runs the handler.
  void post(Task handler) {
    Lock lock(mutex_);
    if (state_->closed) return;
    state_->handlers.push_back(std::move(handler));
    lock.unlock();
    send(Timeout());
  }

  /// Work is a handler that is still to be posted.
  void begin_work() {
    const Lock lock(mutex_);
    ++state_->work;
  }

  void end_work() {
    const Lock lock(mutex_);
    --state_->work;
    announce_if_idle();
  }

  bool await_idle(const BasicWaitLimit<R>& limit) {
    return wait_within<R>(limit, mutex_, idle_, [this] { return is_idle(); });
  }

  /// Waits for the handlers that are running, and destroys the rest.
  void close() {
    [[maybe_unused]] const typename Process<R>::Uncancellable uncancellable;
    Lock lock(mutex_);
    state_->closed = true;
    debt_.notify_one();
    while (state_->running > 0) idle_.wait(lock);
    while (!state_->handlers.empty()) {
      Task handler = std::move(state_->handlers.front());
      state_->handlers.pop_front();
      lock.unlock();
      handler.reset();
      lock.lock();
    }
    lock.unlock();
    stop_.request_stop();
    courier_.join();
  }

  Count<R> owners;  ///< Whoever opened it, and each ticket.

 private:
  using Lock = typename R::template Lock<typename R::Mutex>;

  /// After a thread has failed to start, when to wait for room would not help.
  static constexpr std::chrono::milliseconds retry_delay{10};

  struct State {
    std::deque<Task> handlers;
    std::size_t owed = 0;
    std::size_t running = 0;  ///< Or being destroyed.
    std::size_t work = 0;
    bool pool_has_ended = false;
    bool closed = false;
  };

  struct Ticket : HasFuture {
    void operator()() {
      if (const Shared<Relay> held = std::move(relay)) held->take(Fate::run);
    }
    void drop(DropReason /*reason*/) noexcept {
      if (const Shared<Relay> held = std::move(relay)) held->owe();
    }
    static bool is_cancelled() { return false; }

    Shared<Relay> relay;
  };

  enum class Fate : std::uint8_t { run, destroy };

  explicit Relay(BasicThreadPool<R>& pool) : pool_(pool) {}

  /// However it fails, the ticket is dropped, and so owed.
  bool send(const BasicWaitLimit<R>& limit) {
    try {
      return static_cast<bool>(pool_.try_execute_for(limit, Ticket{{}, Shared<Relay>(this)}));
    } catch (...) {
      if (thread_is_ending()) throw;
      return false;
    }
  }

  void owe() {
    const Lock lock(mutex_);
    ++state_->owed;
    debt_.notify_one();
  }

  /// The courier's body.
  void deliver() {
    R::name_this_thread("courier");
    while (take_debt()) {
      if (pool_.is_shutdown()) {
        take(Fate::destroy);
      } else if (!send(stop_.get_token()) && !pool_.is_shutdown()) {
        Lock lock(mutex_);
        Patience<R>(retry_delay).wait(debt_, lock, [this] { return state_->closed; });
      }
    }
  }

  bool take_debt() {
    Lock lock(mutex_);
    while (!state_->closed && state_->owed == 0) debt_.wait(lock);
    if (state_->closed) return false;
    --state_->owed;
    return true;
  }

  /// The newest is the one to destroy, so that those accepted before a shutdown still run.
  void take(Fate fate) {
    Lock lock(mutex_);
    if (state_->closed) return;
    auto& handlers = state_->handlers;
    Task handler = std::move(fate == Fate::run ? handlers.front() : handlers.back());
    fate == Fate::run ? handlers.pop_front() : handlers.pop_back();
    if (fate == Fate::destroy) state_->pool_has_ended = true;
    ++state_->running;
    lock.unlock();
    const Finally finish([&] {
      handler.reset();
      lock.lock();
      --state_->running;
      announce_if_idle();
    });
    if (fate == Fate::run) handler();
  }

  // The callers of these hold the lock.

  /// Work whose handler was destroyed may never end.
  [[nodiscard]] bool is_idle() const {
    const bool expects_more = state_->work > 0 && !state_->pool_has_ended;
    return state_->handlers.empty() && state_->running == 0 && !expects_more;
  }

  void announce_if_idle() {
    if (state_->closed || is_idle()) idle_.notify_all();
  }

  BasicThreadPool<R>& pool_;
  typename R::StopSource stop_;
  typename R::Thread courier_;
  typename R::Mutex mutex_;
  typename R::template Guarded<State> state_{mutex_};
  typename R::Condition debt_;
  typename R::Condition idle_;
};

}  // namespace poolproof::detail
