// Owns the pool's threads, which Java leaves to its garbage collector.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <poolproof/detail/loan.hpp>
#include <poolproof/detail/process.hpp>
#include <poolproof/detail/seam.hpp>
#include <poolproof/detail/thread_name.hpp>
#include <poolproof/options.hpp>

namespace poolproof::detail {

/// Each thread that leaves joins the one that left before it. So at most one finished thread is
/// unjoined, however many retire, and joining the latest joins them all.
template <Runtime R>
class ThreadGroup {
 public:
  ThreadGroup() = default;
  ThreadGroup(const ThreadGroup&) = delete;
  ThreadGroup& operator=(const ThreadGroup&) = delete;

  /// Threads remain only if the pool was destroyed by one of them, which cannot wait for itself.
  ~ThreadGroup() {
    for (Thread& thread : take_all()) thread.detach();
  }

  /// `body` ends by calling leave(). If this throws, it is never called. If the plan lets it go
  /// uncalled only later, `body.abandon()` is called instead.
  template <class Body>
  void start(BasicThreadPlan<R>& plan, const std::string& prefix, Body body) {
    std::shared_ptr<Loan<Named<Body>>> loan;  // It may abandon the body, so it outlives the lock.
    const Lock lock(mutex_);
    auto& threads = state_->threads;
    if (threads.size() == threads.capacity()) threads.reserve(2 * threads.size() + 16);
    if (plan.name.empty()) plan.name = numbered(prefix, state_->started + 1);
    Named<Body> named{std::move(plan.name), &mark_, std::move(body)};
    if (plan.start) loan = std::make_shared<Loan<Named<Body>>>(std::move(named));
    // NOLINTNEXTLINE(*-use-after-move): it is moved only if there is a loan.
    Thread thread = loan ? lend(loan, plan) : Thread(std::function<void()>(std::move(named)));
    if (keeps_statistics<R>()) ++state_->started;
    if (thread.joinable()) threads.push_back(std::move(thread));
  }

  void leave() {
    Thread previous = swap_with_latest();
    if (previous.joinable()) previous.join();
  }

  /// Says whether there was any thread to join.
  bool join_all() {
    std::vector<Thread> threads = take_all();
    for (Thread& thread : threads) thread.join();
    return !threads.empty();
  }

  /// A thread that is being joined is off the list, and may still run thread_local destructors.
  bool has_this_thread() {
    if (mark_.is_on()) return true;
    const Lock lock(mutex_);
    return find(R::this_thread()) != state_->threads.end();
  }

 private:
  friend struct Inspector<R>;
  using Thread = typename R::Thread;
  using Lock = typename R::template Lock<typename R::Mutex>;

  struct State {
    std::vector<Thread> threads;  ///< Those that nobody is joining.
    typename R::ThreadId latest_to_leave{};
    std::uint64_t started = 0;
  };

  using Mark = typename Process<R>::ThreadMark;

  template <class Body>
  struct Named {
    std::string name;
    const Mark* mark;
    Body body;

    void operator()() const {
      R::name_this_thread(name);
      mark->put_on();
      body();
    }
    void abandon() const { body.abandon(); }
  };

  template <class Body>
  static Thread lend(const std::shared_ptr<Loan<Body>>& loan, BasicThreadPlan<R>& plan) {
    Thread thread;
    try {
      thread = plan.start([loan] { loan->call(); });
    } catch (...) {
      loan->recall();
      throw;
    }
    // A thread that has been detached is empty too, but it has the body or has called it.
    if (!thread.joinable() && loan.use_count() == 1 && loan->recall()) {
      throw std::runtime_error("poolproof: ThreadPlan::start started no thread");
    }
    return thread;
  }

  [[gnu::cold]] static std::string numbered(const std::string& prefix, std::uint64_t number) {
    const std::string suffix = '-' + std::to_string(number);
    const std::size_t room = max_thread_name - (std::min)(suffix.size(), max_thread_name);
    return std::string(shorten(prefix, room)) + suffix;
  }

  auto find(typename R::ThreadId id) {
    return std::find_if(state_->threads.begin(), state_->threads.end(),
                        [id](const Thread& thread) { return thread.get_id() == id; });
  }

  /// Makes this thread the latest to leave, and returns the one that was.
  Thread swap_with_latest() {
    const Lock lock(mutex_);
    if (find(R::this_thread()) == state_->threads.end()) return {};  // join_all has it.
    const auto found = find(std::exchange(state_->latest_to_leave, R::this_thread()));
    if (found == state_->threads.end()) return {};
    Thread previous = std::move(*found);
    state_->threads.erase(found);
    return previous;
  }

  std::vector<Thread> take_all() {
    const Lock lock(mutex_);
    state_->latest_to_leave = {};
    return std::exchange(state_->threads, {});
  }

  const Mark mark_{};
  typename R::Mutex mutex_;
  typename R::template Guarded<State> state_{mutex_};
};

}  // namespace poolproof::detail
