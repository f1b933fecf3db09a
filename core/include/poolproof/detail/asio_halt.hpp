// Stops the thread that Asio starts for a context's timers and sockets.
//
// Asio shuts its services down newest first, so the reactor empties its queues, with no lock,
// before the scheduler stops the thread that reads them. Its own contexts have stopped their
// threads by then. It has no public way to stop this one. To shut the scheduler down early would
// race in turn, with a resolver's thread.
#pragma once

#include <boost/asio/detail/operation.hpp>
#include <boost/asio/execution_context.hpp>
#include <boost/asio/io_context.hpp>

#include <poolproof/thread_pool.hpp>

#include <condition_variable>
#include <cstddef>
#include <mutex>

namespace poolproof::detail {

/// An operation that is the last which that thread runs.
class AsioHalt : boost::asio::detail::operation {
 public:
  /// Returns once the thread, if there is one, has left the reactor for good.
  static void await(boost::asio::execution_context& context) {
    if (!boost::asio::has_service<Scheduler>(context)) return;
    [[maybe_unused]] const Process<RealRuntime>::Uncancellable uncancellable;
    AsioHalt halt(boost::asio::use_service<Scheduler>(context));
    halt.scheduler_.post_immediate_completion(&halt, false);
    std::unique_lock lock(halt.mutex_);
    halt.changed_.wait(lock, [&halt] { return halt.has_run_; });
  }

 private:
  using Operation = boost::asio::detail::operation;
  using Scheduler = boost::asio::detail::io_context_impl;

  explicit AsioHalt(Scheduler& scheduler) : Operation(&run), scheduler_(scheduler) {}

  static void run(void* /*owner*/, Operation* operation, const boost::system::error_code& /*error*/,
                  std::size_t /*bytes*/) {
    auto& halt = *static_cast<AsioHalt*>(operation);
    halt.scheduler_.stop();
    const std::lock_guard lock(halt.mutex_);
    halt.has_run_ = true;
    halt.changed_.notify_one();
  }

  Scheduler& scheduler_;
  std::mutex mutex_;
  std::condition_variable changed_;
  bool has_run_ = false;
};

}  // namespace poolproof::detail
