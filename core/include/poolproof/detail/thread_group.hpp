// Owns the pool's threads, which Java leaves to its garbage collector.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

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

  /// `body` ends by calling leave(). If this throws, no thread has started.
  template <class Body>
  void start(BasicThreadPlan<R>& plan, const std::string& prefix, Body body) {
    const Lock lock(mutex_);
    auto& threads = state_->threads;
    if (threads.size() == threads.capacity()) threads.reserve(2 * threads.size() + 4);
    if (plan.name.empty()) plan.name = numbered(prefix, state_->started + 1);
    std::function<void()> named = [name = std::move(plan.name), body = std::move(body)] {
      R::name_this_thread(name);
      body();
    };
    Thread thread = plan.start ? plan.start(std::move(named)) : Thread(std::move(named));
    ++state_->started;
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

  bool has_this_thread() {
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

  static std::string numbered(const std::string& prefix, std::uint64_t number) {
    const std::string suffix = '-' + std::to_string(number);
    const std::size_t room = max_thread_name - std::min(suffix.size(), max_thread_name);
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

  typename R::Mutex mutex_;
  typename R::template Guarded<State> state_{mutex_};
};

}  // namespace poolproof::detail
