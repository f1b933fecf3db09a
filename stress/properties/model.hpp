// What a pool holds at rest after each call, worked out with no threads. A task runs until it is
// told to end.
#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <optional>
#include <set>
#include <utility>

#include <poolproof/policies.hpp>
#include <poolproof/stats.hpp>

namespace poolproof::properties {

enum class Reception : std::uint8_t { returned, refused, run_by_caller };

struct Model {
  bool threads_first = false;
  int core = 0;
  int max = 1;
  std::optional<int> capacity;
  Rejection rejection = Rejection::abort;
  bool core_timeout = false;

  bool shut_down = false;
  int workers = 0;
  int largest = 0;
  int completed = 0;
  int next_task = 0;
  std::set<int> running;
  std::deque<int> queue;

  Reception execute() {
    const int task = next_task++;
    if (shut_down) return rejection == Rejection::abort ? Reception::refused : Reception::returned;
    const bool has_room = idle() > 0 || !capacity || std::ssize(queue) < *capacity;
    if (workers < core || (!has_room && workers < max)) {
      grow_to(workers + 1);
      running.insert(task);
    } else if (has_room) {
      queue.push_back(task);
    } else if (rejection == Rejection::discard_oldest && !queue.empty()) {
      queue.pop_front();
      queue.push_back(task);
    } else if (rejection == Rejection::abort) {
      return Reception::refused;
    } else if (rejection == Rejection::caller_runs) {
      return Reception::run_by_caller;
    }
    return Reception::returned;
  }

  void finish(int task) { completed += static_cast<int>(running.erase(task)); }

  void prestart() {
    if (!shut_down) grow_to(core);
  }

  void expire() { retire_to(core_timeout ? 0 : core); }

  /// Returns the queue. The running tasks are asked to stop, and do.
  std::deque<int> shut_down_now() {
    shut_down = true;
    completed += static_cast<int>(std::exchange(running, {}).size());
    return std::exchange(queue, {});
  }

  /// What the workers do by themselves after a call.
  void come_to_rest() {
    retire_to(max);
    const int width = threads_first ? max : std::max(core, 1);
    for (; !queue.empty() && (idle() > 0 || workers < width); queue.pop_front()) {
      if (idle() == 0) grow_to(workers + 1);
      running.insert(queue.front());
    }
    if (shut_down) retire_to(0);
  }

  [[nodiscard]] bool is_terminated() const { return shut_down && workers == 0; }

  [[nodiscard]] Stats stats() const {
    const std::int64_t unfinished = std::ssize(running) + std::ssize(queue);
    return {workers, std::ssize(running),    std::ssize(queue), completed,
            largest, completed + unfinished, unfinished};
  }

 private:
  [[nodiscard]] int idle() const { return workers - static_cast<int>(running.size()); }
  void grow_to(int size) { largest = std::max(largest, workers = std::max(workers, size)); }
  void retire_to(int size) { workers -= std::clamp(workers - size, 0, idle()); }
};

}  // namespace poolproof::properties
