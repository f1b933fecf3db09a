// Several processes on one pass. One that finds a job free forks, and the two divide the moves that
// it had yet to try. They share the graph of states; all else comes back in a report at the end.
#pragma once

#include <sys/types.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "engine/state/bytes.hpp"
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

  /// Forks if a job is free.
  Fork try_fork();

  /// Adds what this process has used to the budget that all share, and reads the total.
  void settle_accounts();

  void stop() const { board_->stopped = true; }
  bool stopped() const { return board_->stopped; }
  bool is_helper() const { return helper_; }

  /// Ends a helper's process.
  [[noreturn]] void resign(const ByteWriter& report);

  /// The first process waits for the rest. Returns their reports, or stops the budget if one of
  /// them died.
  ByteReader gather();

 private:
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
  Pages<std::byte> reports_;
  Progress settled_;
  std::uint64_t settled_moves_ = 0;
  std::vector<pid_t> children_;
  bool helper_ = false;
};

}  // namespace poolproof::checker::detail
