// From a body to a verdict, in this process.
#include "frontends/testkit/search.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <stdexcept>
#include <utility>

#include <poolproof/checker/detail/calls.hpp>
#include <poolproof/checker/model.hpp>

#include "frontends/testkit/front_end.hpp"
#include "frontends/testkit/repeating.hpp"
#include "frontends/testkit/story.hpp"
#include "support/symbols.hpp"
#include "support/table.hpp"

namespace poolproof::check {
namespace detail {
namespace {

/// The body's own outcomes start with a mark, so that none is taken for one of the checker's.
constexpr char users_outcome = '=';

constexpr std::array fatal_signals{SIGABRT, SIGFPE, SIGILL, SIGTRAP};

bool in_session = false;
Heap heap = Heap::users;
std::array<char, 2000> untraced_failure{};

/// The checker itself catches SIGSEGV and std::terminate.
void on_fatal_signal(int signal) {
  try {
    note(signal == SIGABRT ? "aborts" : "crashes");
    checker::detail::fail("crash", signal == SIGABRT
                                       ? "A thread calls abort, as a failed assert does."
                                       : "A thread divides by zero, or runs into a trap.");
  } catch (const std::logic_error&) {  // No thread of the body was running.
    std::signal(signal, SIG_DFL);
    std::raise(signal);
  }
}

class Session {
 public:
  Session() {
    in_session = true;
    untraced_failure = {};
    struct sigaction action{};
    action.sa_handler = on_fatal_signal;
    action.sa_flags = SA_NODEFER;  // The handler never returns.
    for (std::size_t i = 0; i < outer_.size(); ++i)
      sigaction(fatal_signals[i], &action, &outer_[i]);
  }
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() {
    for (std::size_t i = 0; i < outer_.size(); ++i)
      sigaction(fatal_signals[i], &outer_[i], nullptr);
    in_session = false;
  }

 private:
  std::array<struct sigaction, fatal_signals.size()> outer_{};
};

checker::Program program_of(const Body& body) {
  return {[&body] {
    body();
    checker::model::record_outcome(body_returned);
  }};
}

std::string shell_word(std::string_view text) {
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return word + '\'';
}

Result violation(const Body& body, const Schedule& schedule, const Identity& identity) {
  const std::string word = to_word(schedule);
  const std::string command = shell_word(program_invocation_name) + ' ' + identity.arguments;
  return {
      Verdict::violated,
      fmt::format("{}\nTo replay it:\n  POOLPROOF_REPLAY={} {}\n"
                  "To stop at step N, put this before the program's name:\n"
                  "  gdb -ex 'break poolproof_step if poolproof_steps == N' -ex run --args\n",
                  tell(program_of(body), schedule.choices, schedule.property).text, word, command),
      schedule.property, word};
}

checker::SearchResult search_by(Mode mode, const checker::Program& program, const Options& options,
                                const checker::Limits& limits) {
  if (mode == Mode::explore) {
    return checker::explore(program,
                            {.bound = options.bound, .stop_at_first = true, .limits = limits});
  }
  return checker::sample(program, {.scheduler = options.scheduler,
                                   .seed = options.seed,
                                   .runs = options.runs,
                                   .stop_at_first = true,
                                   .limits = limits});
}

/// The verdict on a search that found no violation.
Result coverage(const checker::SearchResult& found, Mode mode, const Options& options) {
  const bool finished = mode == Mode::explore ? found.complete : found.limit.empty();
  if (!finished) {
    const std::string covered =
        found.covered_bound ? fmt::format(" It had covered bound {}.", *found.covered_bound) : "";
    return inconclusive(fmt::format("The search reached {}.{}", found.limit, covered));
  }
  if (!found.outcomes.contains(std::string(body_returned))) {
    return inconclusive(
        "The body returned in none of the schedules. Either it polls for something that never "
        "happens, or it needs a higher bound or more runs.");
  }
  const std::string executions = counted(found.executions, "execution");
  if (mode == Mode::fuzz) {
    return {Verdict::sampled,
            fmt::format("sampled: no violation in {} from seed {}.\n", executions, options.seed)};
  }
  const std::string bound =
      options.bound ? " with at most " + counted(*options.bound, "preemption") : "";
  return {Verdict::holds, fmt::format("holds: every schedule{} ({}).\n", bound, executions)};
}

Result conclusion(const checker::SearchResult& found, const Request& request) {
  if (untraced_failure[0] != '\0') {
    return {Verdict::violated,
            fmt::format("{}\nThis assertion failed in some schedule. For the trace, include "
                        "<poolproof/check.hpp> in its file.\n",
                        untraced_failure.data()),
            "assertion"};
  }
  if (found.violations.empty()) return coverage(found, request.mode, request.options);
  const checker::Trace& trace = std::ranges::min(found.violations, {}, [](const auto& each) {
    return std::pair(each.preemptions, each.choices.size());
  });
  return violation(request.body, {request.identity.name, trace.property, trace.choices},
                   request.identity);
}

Result examine(const Request& request) {
  const checker::Program program = program_of(request.body);
  const checker::Limits limits{request.options.time_limit.count(), request.options.memory_bytes};
  const OuterMemory outer(request.callers_frame, heap);
  checker::SearchResult found;
  try {
    require_repetition(program, limits);
    outer.require_unchanged();
    found = search_by(request.mode, program, request.options, limits);
  } catch (const checker::Diverged&) {
    outer.require_unchanged();  // If that is the cause, it makes the better message.
    throw;
  }
  outer.require_unchanged();

  Result result = conclusion(found, request);
  for (const std::string& outcome : found.outcomes) {
    if (outcome.starts_with(users_outcome)) result.outcomes.insert(outcome.substr(1));
  }
  if (static_variables().empty()) {
    result.report += "Writes to static variables were not looked for: that needs symbols.\n";
  }
  if (found.trusted_owner) {
    result.report +=
        "NOT CHECKED: a std::shared_ptr destroys data that another thread has used. The checker "
        "cannot see its count, and assumed that this thread was an owner.\n";
  }
  if (found.weaker_orders) {
    result.report +=
        "The body uses an order weaker than seq_cst. Only sequentially consistent executions were "
        "explored, though data races were judged by the orders as written.\n";
  }
  return result;
}

}  // namespace

Result inconclusive(std::string_view cause) {
  return {Verdict::inconclusive, fmt::format("inconclusive: {}\n", cause)};
}

Result search_here(const Request& request) {
  const Session session;
  try {
    return examine(request);
  } catch (const std::invalid_argument& error) {
    return inconclusive(fmt::format("An option is wrong: {}.", error.what()));
  } catch (const checker::BadProgram& error) {
    return inconclusive(error.what());
  } catch (const checker::Diverged& error) {
    return inconclusive(fmt::format(
        "The body does not repeat under the same schedule ({}). It must not depend on a real "
        "clock, on random numbers, or on anything that an earlier run has changed.",
        error.what()));
  }
}

Result replay_here(const Request& request, const Schedule& schedule) {
  const Session session;
  heap = Heap::shared_with_checker;
  try {
    return violation(request.body, schedule, request.identity);
  } catch (const checker::Diverged& error) {
    return inconclusive(fmt::format(
        "The schedule in POOLPROOF_REPLAY no longer fits: {}. Unset it to search again.",
        error.what()));
  }
}

bool searching() { return in_session; }

void fail_untraced(const char* file, int line, const char* message) {
  if (untraced_failure[0] != '\0') return;
  std::snprintf(untraced_failure.data(), untraced_failure.size(), "%s:%d: %s",
                file != nullptr ? file : "unknown file", line, message);
}

}  // namespace detail

void require(bool condition, std::string_view message, Where where) {
  if (!condition)
    detail::fail_assertion(where.file_name(), static_cast<int>(where.line()), message);
}

void record(std::string_view outcome) {
  checker::model::record_outcome(detail::users_outcome + std::string(outcome));
}

}  // namespace poolproof::check
