#include "support/jobs.hpp"

#include <fmt/core.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <list>
#include <memory>
#include <system_error>

namespace poolproof::inline support {
namespace {

/// A child exits with this when its job threw. Its output is then the exception's text.
constexpr int job_threw = 70;

[[noreturn]] void fail_call(const char* call) {
  throw std::system_error(errno, std::generic_category(), call);
}

/// One job's process. It answers through a file in memory: a pipe would stay open in any process
/// that the job left behind.
class Child {
 public:
  Child(const Jobs& jobs, std::size_t index) : index_(index) {
    if (!answer_) fail_call("memfd_create");
    std::fflush(nullptr);
    const pid_t parent = getpid();
    pid_ = fork();
    if (pid_ < 0) fail_call("fork");
    if (pid_ == 0) run(jobs, parent);
  }

  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  ~Child() {
    if (pid_ <= 0) return;
    kill(pid_, SIGKILL);
    waitpid(pid_, nullptr, 0);
  }

  [[nodiscard]] std::size_t index() const { return index_; }
  [[nodiscard]] std::uint64_t work() const { return *work_; }
  void interrupt() const { kill(pid_, SIGINT); }

  /// Nothing while the process runs.
  std::optional<JobEnd> end() {
    int status = 0;
    if (waitpid(pid_, &status, WNOHANG) != pid_) return std::nullopt;
    pid_ = 0;
    if (WIFSIGNALED(status)) {
      const int signal = WTERMSIG(status);
      return JobEnd{.failure =
                        fmt::format("was killed by signal {} ({})", signal, strsignal(signal))};
    }
    const int code = WEXITSTATUS(status);
    if (const auto answer = read_answer()) {
      if (code == 0) return JobEnd{.output = answer};
      if (code == job_threw) return JobEnd{.failure = "failed: " + *answer};
    }
    return JobEnd{.failure = fmt::format("exited with status {} and no answer", code)};
  }

 private:
  static constexpr char end_of_answer = '.';

  static std::shared_ptr<WorkCounter> shared_counter() {
    void* const page = mmap(nullptr, sizeof(WorkCounter), PROT_READ | PROT_WRITE,
                            MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (page == MAP_FAILED) fail_call("mmap");
    return {new (page) WorkCounter(0),
            [](WorkCounter* counter) { munmap(counter, sizeof *counter); }};
  }

  [[noreturn]] void run(const Jobs& jobs, pid_t parent) noexcept {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent) _exit(EXIT_FAILURE);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    int code = 0;
    std::string answer;
    try {
      answer = jobs.run(index_, *work_);
    } catch (const std::exception& error) {
      answer = error.what();
      code = job_threw;
    }
    answer += end_of_answer;
    const bool written = std::fwrite(answer.data(), answer.size(), 1, answer_.get()) == 1;
    _exit(written && std::fflush(nullptr) == 0 ? code : EXIT_FAILURE);
  }

  std::optional<std::string> read_answer() {
    const int file = fileno(answer_.get());
    std::string answer(std::max<off_t>(0, lseek(file, 0, SEEK_END)), '\0');
    if (answer.empty() || pread(file, answer.data(), answer.size(), 0) != std::ssize(answer)) {
      return std::nullopt;
    }
    answer.pop_back();
    return answer;
  }

  std::size_t index_;
  std::shared_ptr<WorkCounter> work_ = shared_counter();
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> answer_{
      fdopen(memfd_create("answer", MFD_CLOEXEC), "w"), std::fclose};
  pid_t pid_ = 0;
};

/// Holds SIGCHLD back while it lives, so that no child's end is missed between two waits.
class ChildSignal {
 public:
  ChildSignal() {
    std::signal(SIGCHLD, SIG_DFL);  // If it were ignored, no child could be waited for.
    sigemptyset(&set_);
    sigaddset(&set_, SIGCHLD);
    sigprocmask(SIG_BLOCK, &set_, &before_);
  }
  ChildSignal(const ChildSignal&) = delete;
  ChildSignal& operator=(const ChildSignal&) = delete;
  ~ChildSignal() { sigprocmask(SIG_SETMASK, &before_, nullptr); }

  void wait_briefly() const {
    constexpr timespec a_tenth{.tv_sec = 0, .tv_nsec = 100'000'000};
    sigtimedwait(&set_, nullptr, &a_tenth);
  }

 private:
  sigset_t set_{};
  sigset_t before_{};
};

class Runner {
 public:
  Runner(const Jobs& jobs, const Budget& budget) : jobs_(jobs), budget_(budget) {}

  void run() {
    for (start_more(); !children_.empty(); start_more()) {
      signal_.wait_briefly();
      if (budget_.spent()) wind_down();
      children_.remove_if([&](Child& child) { return collect(child); });
      std::uint64_t work = work_done_;
      for (const Child& child : children_) work += child.work();
      if (jobs_.on_progress) jobs_.on_progress(started_ - children_.size(), work);
    }
  }

 private:
  void start_more() {
    while (started_ < jobs_.count && std::ssize(children_) < std::max(1, jobs_.at_once)) {
      const std::size_t index = started_++;
      if (budget_.spent()) {
        jobs_.on_end(index, {.failure = fmt::format("was not started before {}", Budget::cause())});
        continue;
      }
      try {
        children_.emplace_back(jobs_, index);
      } catch (const std::system_error& error) {
        jobs_.on_end(index, {.failure = fmt::format("could not be started: {}", error.what())});
      }
    }
  }

  /// A child sees the time limit by itself, but a signal may have reached its parent alone.
  void wind_down() {
    if (spent_at_) return;
    spent_at_ = budget_.seconds_used();
    if (!interrupted()) return;
    for (const Child& child : children_) child.interrupt();
  }

  bool collect(Child& child) {
    std::optional<JobEnd> end = child.end();
    if (!end && spent_at_ && budget_.seconds_used() > *spent_at_ + jobs_.grace_seconds) {
      end = JobEnd{.failure = fmt::format("was killed after {}", Budget::cause())};
    }
    if (!end) return false;
    work_done_ += child.work();
    jobs_.on_end(child.index(), *end);
    return true;
  }

  const Jobs& jobs_;
  const Budget& budget_;
  ChildSignal signal_;
  std::list<Child> children_;
  std::size_t started_ = 0;
  std::uint64_t work_done_ = 0;
  std::optional<double> spent_at_;
};

}  // namespace

void run_jobs(const Jobs& jobs, const Budget& budget) { Runner(jobs, budget).run(); }

int available_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

}  // namespace poolproof::inline support
