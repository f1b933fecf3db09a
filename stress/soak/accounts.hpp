// The ledger of one pool's life: every task must meet exactly one fate.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <poolproof/errors.hpp>
#include <poolproof/policies.hpp>
#include <poolproof/stats.hpp>

#include "soak/log.hpp"

namespace poolproof::soak {

enum class Entry : std::uint8_t {
  given,      ///< Its submission has been made, whatever came of it.
  cancelled,  ///< A cancel returned true. Such a task may still meet a fate, and need not.
  // The fates.
  ran,
  skipped,  ///< Its before-hook threw.
  refused,  ///< Its submission threw a refusal or a thread-creation error.
  handed_back,
  removed,  ///< Or purged.
  by_policy,
  abandoned,  ///< The destructor found it queued, with no worker.
};

/// What a pool at rest says of itself.
struct Reading {
  RunState state = RunState::running;
  Stats stats;
  std::int64_t core = 0;
  std::int64_t max = 0;
  bool threads_first = false;
};

template <class Pool>
Reading reading_of(const Pool& pool) {
  return {pool.run_state(), pool.stats(), pool.core_size(), pool.max_size(),
          pool.variant().threads_first()};
}

/// The pool's notes go to the latest one made, while it lives. Any thread may make an entry.
class Accounts {
 public:
  Accounts(std::size_t tasks, Rejection policy, Log& log);
  Accounts(const Accounts&) = delete;
  Accounts& operator=(const Accounts&) = delete;
  ~Accounts();

  void enter(std::size_t task, Entry entry);
  [[nodiscard]] int count(std::size_t task, Entry entry) const;

  /// Says which task the calling thread is giving to the pool from now on, if any.
  static void on_submitting(std::optional<std::size_t> task);

  void on_dropped(std::size_t task, DropReason reason);
  void on_no_thread() { no_thread_.store(true, std::memory_order_relaxed); }
  void on_terminated() { terminations_.fetch_add(1, std::memory_order_relaxed); }

  /// A failed thread creation can leave tasks with no worker, in any pool.
  [[nodiscard]] bool excuses(const Reading& rest) const;
  [[nodiscard]] bool lacked_thread() const { return no_thread_.load(std::memory_order_relaxed); }

  /// `in_call` says that some client may be inside a call of the pool.
  void judge_rest(const Reading& rest, bool in_call) const;

  /// Once the pool has gone. Returns how many tasks were given to it.
  std::uint64_t balance() const;

 private:
  [[nodiscard]] bool policy_may_drop(std::size_t task, DropReason reason) const;
  void balance(std::size_t task) const;
  [[nodiscard]] std::string story_of(std::size_t task) const;

  std::vector<std::atomic<std::uint64_t>> entries_;  ///< For each task, a few bits for each Entry.
  const Rejection policy_;
  Log& log_;
  std::atomic<bool> no_thread_{false};
  std::atomic<int> terminations_{0};
};

}  // namespace poolproof::soak
