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

namespace poolproof::checker::detail {
namespace {

constexpr std::size_t room_for_reports = std::size_t{1} << 30U;

void exchange_totals(std::atomic<std::uint64_t>& total, std::uint64_t& own,
                     std::uint64_t& settled) {
  own = settled = total += own - settled;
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
  int free_jobs = board_->free_jobs;
  if (free_jobs <= 0 || !board_->free_jobs.compare_exchange_strong(free_jobs, free_jobs - 1)) {
    return Fork::none;
  }
  settle_accounts();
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
  prctl(PR_SET_PDEATHSIG, SIGKILL);  // NOLINT(*-vararg)
  if (getppid() != parent) _exit(1);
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

void Team::resign(const ByteWriter& report) {
  settle_accounts();
  const std::size_t start = board_->report_bytes.fetch_add(report.bytes().size());
  if (start + report.bytes().size() <= reports_.size()) {
    std::ranges::copy(report.bytes(), &reports_[start]);
    --board_->owed_reports;
  }
  ++board_->free_jobs;
  wait_for_children();
  _exit(0);
}

ByteReader Team::gather() {
  ++board_->free_jobs;
  const auto has_ended = [](pid_t child) { return waitpid(child, nullptr, WNOHANG) != 0; };
  for (std::erase_if(children_, has_ended); !children_.empty();
       std::erase_if(children_, has_ended)) {
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
    settle_accounts();
    if (!budget_.has_time()) stop();
  }
  settle_accounts();
  if (board_->owed_reports == 0) return ByteReader({reports_.data(), board_->report_bytes});
  budget_.stop("the death of a worker process");
  return ByteReader({});  // It may have died while writing.
}

void Team::wait_for_children() {
  for (const pid_t child : children_) {
    while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) continue;
  }
  children_.clear();
}

}  // namespace poolproof::checker::detail
