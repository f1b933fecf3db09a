// A pool as an execution context of Boost.Asio, 1.74 or later. Only this header brings in Boost.
//
//   poolproof::AsioContext context(pool);
//   auto strand = boost::asio::make_strand(context);
#pragma once

#include <boost/asio/execution/blocking.hpp>
#include <boost/asio/execution/context.hpp>
#include <boost/asio/execution/outstanding_work.hpp>
#include <boost/asio/execution_context.hpp>

#include <poolproof/thread_pool.hpp>

#include <poolproof/detail/asio_halt.hpp>
#include <poolproof/detail/relay.hpp>

#include <system_error>
#include <utility>

namespace poolproof {

class AsioExecutor;

/// Runs Asio's handlers on a pool, which must outlive it. Strands, timers and sockets must not.
///
/// A strand whose executor throws or loses one function never runs another. So while the pool runs,
/// no handler is refused or lost: one that finds the pool full, or is evicted, waits here for room,
/// and the rejection policy is not applied. Handlers start in the order of their posting.
/// @check{CheckedRelay.AFullPoolDelaysAHandlerAndLosesNone}
/// @check{Asio.AStrandOutlivesRefusalAndEviction}
///
/// Once the pool is shut down, a handler that it will not run is destroyed.
/// @check{CheckedRelay.EachHandlerIsRunOrDestroyedAtAShutdown}
class AsioContext : public boost::asio::execution_context {
 public:
  using executor_type = AsioExecutor;

  /// Starts one thread, which sleeps unless the pool has been full.
  /// @check{CheckedRelay.AFullPoolDelaysAHandlerAndLosesNone}
  explicit AsioContext(ThreadPool& pool) : relay_(detail::Relay<RealRuntime>::open(pool)) {}

  /// Waits for the handlers that are running and destroys the rest, as Asio's own contexts do. No
  /// handler may call it.
  /// @check{CheckedRelay.ClosingWaitsForAHandlerThatRuns}
  /// @check{Asio.DestructionFreesWhatHasNotRun}
  /// @check{Asio.DestructionStopsAsiosThreadBeforeItsServices}
  ~AsioContext() {
    relay_->close();
    detail::AsioHalt::await(*this);
    shutdown();  // The services hold executors, which need the relay.
    destroy();
  }

  [[nodiscard]] AsioExecutor get_executor();

  /// Says whether, in time, there was a moment with no handler waiting or running, and no operation
  /// outstanding, such as a timer's. In a handler, a wait with no time limit throws
  /// std::system_error, as the pool's does.
  /// @check{Asio.TimersAndCoroutinesRunOnThePool} @check{Asio.AHandlerCannotAwaitItsContext}
  bool await_idle(const ThreadPool::WaitLimit& limit = Timeout::forever()) {
    if (limit.time.is_forever() && running_ == this) {
      throw std::system_error(std::make_error_code(std::errc::resource_deadlock_would_occur),
                              "poolproof: a handler awaits its own context");
    }
    return relay_->await_idle(limit);
  }

 private:
  friend class AsioExecutor;

  /// The context whose handler this thread is running.
  static inline thread_local const AsioContext* running_ = nullptr;

  detail::Shared<detail::Relay<RealRuntime>> relay_;
};

/// Converts to `any_io_executor`. It never runs a function inside `execute`, so `dispatch` posts.
/// A function's exception goes to the pool's `on_error`.
/// @check{Asio.AStrandOutlivesAHandlerThatThrows}
class AsioExecutor {
  using Blocking = boost::asio::execution::blocking_t;
  using Work = boost::asio::execution::outstanding_work_t;

 public:
  AsioExecutor(const AsioExecutor& other) noexcept : AsioExecutor(*other.context_, other.work_) {}
  AsioExecutor(AsioExecutor&& other) noexcept
      : context_(other.context_), work_(std::exchange(other.work_, Work::untracked_t())) {}
  AsioExecutor& operator=(AsioExecutor other) noexcept {
    std::swap(context_, other.context_);
    std::swap(work_, other.work_);
    return *this;
  }
  ~AsioExecutor() {
    if (is_tracked()) context_->relay_->end_work();
  }

  template <class F>
  void execute(F&& function) const {
    context_->relay_->post([context = context_, call = std::forward<F>(function)]() mutable {
      const AsioContext* const outer = std::exchange(AsioContext::running_, context);
      const detail::Finally leave([outer] { AsioContext::running_ = outer; });
      call();
    });
  }

  [[nodiscard]] AsioContext& query(boost::asio::execution::context_t /*unused*/) const noexcept {
    return *context_;
  }
  static constexpr Blocking query(Blocking /*unused*/) noexcept { return Blocking::never_t(); }
  [[nodiscard]] Work query(Work /*unused*/) const noexcept { return work_; }

  [[nodiscard]] AsioExecutor require(Blocking::never_t /*unused*/) const { return *this; }
  [[nodiscard]] AsioExecutor require(Work::tracked_t work) const { return {*context_, work}; }
  [[nodiscard]] AsioExecutor require(Work::untracked_t work) const { return {*context_, work}; }

  friend bool operator==(const AsioExecutor& left, const AsioExecutor& right) noexcept {
    return left.context_ == right.context_;
  }

 private:
  friend class AsioContext;

  AsioExecutor(AsioContext& context, Work work) noexcept : context_(&context), work_(work) {
    if (is_tracked()) context_->relay_->begin_work();
  }

  [[nodiscard]] bool is_tracked() const { return work_ == Work(Work::tracked_t()); }

  AsioContext* context_;
  Work work_;
};

inline AsioExecutor AsioContext::get_executor() {
  return {*this, boost::asio::execution::outstanding_work.untracked};
}

}  // namespace poolproof
