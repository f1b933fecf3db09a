// The processes that share one pass: the first, and the helpers that any of them forks when a job
// is free. Each helper owes a report from before it exists, so none can die unnoticed.
#pragma once

#include <sys/types.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "engine/search/report.hpp"
#include "engine/state/pages.hpp"
#include "engine/trace/budget.hpp"

namespace poolproof::checker::detail {

class Team {
 public:
  enum class Fork : std::uint8_t { none, parent, child };

  Team(int jobs, Budget& budget);
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;
  ~Team();

  /// Brings the budget up to date with the other processes.
  void settle_accounts();

  /// Does that, and forks if a job is free.
  Fork try_fork();

  /// Tells every process that the pass cannot be completed.
  void stop() const { board_->stopped = true; }
  bool stopped() const { return board_->stopped; }
  bool is_helper() const { return helper_; }

  /// Whether a process that this one forked has ended, with or without a report.
  bool has_lost_child();

  /// Ends a helper's process.
  [[noreturn]] void resign(const std::function<Report()>& make_report);

  /// The first process waits for the rest. Passes on their reports, or stops the budget if one of
  /// them died.
  void gather(const std::function<void(const Report&)>& receive);

 private:
  /// In shared memory.
  struct Board {
    std::atomic<int> free_jobs;
    std::atomic<int> owed_reports;
    std::atomic<bool> stopped;
    std::atomic<std::size_t> report_bytes;
    std::atomic<std::uint64_t> executions;
    std::atomic<std::uint64_t> states;
    std::atomic<std::uint64_t> moves;
  };

  void wait_for_children();

  Budget& budget_;
  Pages<Board> board_;
  Pages<char> reports_;
  Progress settled_;  ///< The totals as this process last read them.
  std::uint64_t settled_moves_ = 0;
  std::vector<pid_t> children_;
  bool helper_ = false;
};

}  // namespace poolproof::checker::detail
