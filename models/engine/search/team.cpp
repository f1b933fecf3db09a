#include "engine/search/team.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <thread>

#include "engine/state/address_space.hpp"
#include "engine/state/invariant.hpp"

namespace poolproof::checker::detail {
namespace {

constexpr std::size_t room_for_reports = std::size_t{1} << 30U;

/// Adds to the total what `own` has gained since it was `settled`, and makes both the new total.
void exchange_totals(std::atomic<std::uint64_t>& total, std::uint64_t& own,
                     std::uint64_t& settled) {
  POOLPROOF_INVARIANT(own >= settled);
  const std::uint64_t gain = own - settled;
  own = total.fetch_add(gain) + gain;
  settled = own;
}

}  // namespace

Team::Team(int jobs, Budget& budget)
    : budget_(budget),
      board_(1, Sharing::shared),
      reports_(std::min(room_for_reports, address_space_left() / 8), Sharing::shared) {
  board_->free_jobs = jobs - 1;
  settle_accounts();
}

Team::~Team() {
  stop();
  wait_for_children();
}

Team::Fork Team::try_fork() {
  settle_accounts();
  int free_jobs = board_->free_jobs;
  if (free_jobs <= 0) return Fork::none;
  const bool took_one = board_->free_jobs.compare_exchange_strong(free_jobs, free_jobs - 1);
  if (!took_one) return Fork::none;
  ++board_->owed_reports;
  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child < 0) {
    --board_->owed_reports;  // The job stays taken, so that this is not tried again and again.
    return Fork::none;
  }
  if (child > 0) {
    children_.push_back(child);
    return Fork::parent;
  }
  prctl(PR_SET_PDEATHSIG, SIGKILL);   // NOLINT(*-vararg)
  if (getppid() != parent) _exit(1);  // It died before the line above.
  children_.clear();
  helper_ = true;
  budget_.stop_reporting();
  return Fork::child;
}

void Team::settle_accounts() {
  exchange_totals(board_->executions, budget_.used.executions, settled_.executions);
  exchange_totals(board_->states, budget_.used.states, settled_.states);
  exchange_totals(board_->moves, budget_.moves, settled_moves_);
}

void Team::resign(const std::function<Report()>& make_report) {
  settle_accounts();
  try {
    const std::string report = encode_report(make_report());
    const std::size_t start = board_->report_bytes.fetch_add(report.size());
    if (start + report.size() > reports_.size()) throw std::bad_alloc();
    std::ranges::copy(report, &reports_[start]);
    --board_->owed_reports;
  } catch (const std::bad_alloc&) {
    // The report stays owed, so the pass counts for nothing.
  }
  ++board_->free_jobs;
  wait_for_children();  // They would be killed with this process.
  _exit(0);
}

bool Team::has_lost_child() {
  const auto has_ended = [](pid_t child) { return waitpid(child, nullptr, WNOHANG) != 0; };
  return std::erase_if(children_, has_ended) > 0;
}

void Team::gather(const std::function<void(const Report&)>& receive) {
  POOLPROOF_INVARIANT(!helper_);
  ++board_->free_jobs;
  // This polls, because only the first process reports progress and hears of an interruption.
  for (;;) {
    has_lost_child();
    settle_accounts();
    if (children_.empty()) break;
    if (!budget_.has_time()) stop();
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  // One that died may have been writing, so then no report is read.
  if (board_->owed_reports != 0) return budget_.stop("the death of a worker process");
  decode_reports({reports_.data(), board_->report_bytes}, receive);
}

void Team::wait_for_children() {
  for (const pid_t child : children_) {
    while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) continue;
  }
  children_.clear();
}

}  // namespace poolproof::checker::detail
