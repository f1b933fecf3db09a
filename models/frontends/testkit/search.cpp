// From a body to a verdict, in this process.
#include "frontends/testkit/search.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <csignal>
#include <cstdio>
#include <stdexcept>
#include <utility>

#include <poolproof/checker/detail/calls.hpp>
#include <poolproof/checker/model.hpp>

#include "frontends/testkit/front_end.hpp"
#include "frontends/testkit/order_table.hpp"
#include "frontends/testkit/repeating.hpp"
#include "frontends/testkit/verdict.hpp"
#include "frontends/testkit/weakening.hpp"
#include "support/budget.hpp"

namespace poolproof::check {
namespace detail {
namespace {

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

/// Calls `search` with the body as a program.
Result hosted(const Request& request, bool in_place, const ProgramSearch& search) {
  const auto with_room = [&](checker::Program program) {
    program.room = {request.options.stack_bytes, request.options.heap_bytes};
    program.memory_model = request.options.memory_model;
    program.nameless = program.nameless_users = request.options.symmetric;
    return search(program);
  };
  if (front_end != nullptr) return front_end(request, in_place, with_room);
  return with_room({[&body = request.body] {
    body();
    checker::model::record_outcome(body_returned);
  }});
}

WorkCounter* executions_so_far = nullptr;  // The parent process shows them.

bool report_progress(const checker::Progress& progress) {
  *executions_so_far = progress.executions;
  return !interrupted();
}

checker::Limits limits_of(const Options& options, const Budget& budget) {
  checker::Limits limits{.memory_bytes = options.memory_bytes, .on_progress = report_progress};
  if (std::isfinite(options.time_limit.count())) limits.seconds = budget.seconds_left();
  return limits;
}

checker::Limits limits_within(double seconds, const Options& options, const Budget& budget) {
  checker::Limits limits = limits_of(options, budget);
  limits.seconds = std::min(seconds, limits.seconds.value_or(seconds));
  return limits;
}

checker::SearchResult search_by(Mode mode, const checker::Program& program, const Options& options,
                                const checker::Limits& limits) {
  if (mode == Mode::explore) {
    return checker::explore(program, {.bound = options.bound,
                                      .stop_at_first = true,
                                      .disabled = options.disabled,
                                      .jobs = options.jobs,
                                      .limits = limits});
  }
  return checker::sample(program, {.scheduler = options.scheduler,
                                   .seed = options.seed,
                                   .runs = options.runs,
                                   .stop_at_first = true,
                                   .limits = limits});
}

checker::SearchResult search_checked_types(const checker::Program& program, const Request& request,
                                           const Budget& budget) {
  const OuterMemory outer(request.callers_frame, heap);
  checker::SearchResult found;
  try {
    require_repetition(program, limits_of(request.options, budget));
    outer.require_unchanged();
    found = search_by(request.mode, program, request.options, limits_of(request.options, budget));
  } catch (const checker::Diverged&) {
    outer.require_unchanged();  // If that is the cause, it makes the better message.
    throw;
  }
  outer.require_unchanged();
  return found;
}

/// A search that a limit has ended can no longer pass, but a sample may still find a violation.
void sample_briefly(const checker::Program& program, const Options& options, const Budget& budget,
                    checker::SearchResult& found) {
  constexpr double share = 0.25;  // Of the time so far, or of one second.
  const checker::Limits limits =
      limits_within(share * std::max(1.0, budget.seconds_used()), options, budget);
  checker::SearchResult sampled = search_by(Mode::fuzz, program, options, limits);
  found.violations = std::move(sampled.violations);
  found.executions += sampled.executions;
}

checker::SearchResult search_native(const checker::Program& program, const Request& request,
                                    const Budget& budget) {
  const Options& options = request.options;
  require_repetition(program, limits_within(0.25, options, budget));
  checker::SearchResult found =
      search_by(request.mode, program, options, limits_of(options, budget));
  const bool open = request.mode == Mode::explore && !found.complete && found.violations.empty();
  if (open && !budget.spent()) sample_briefly(program, options, budget, found);
  return found;
}

/// Puts a violation that needs no old store in the place of one that has used some, if there is
/// one. Returns a sentence on what sequential consistency does.
std::string compare_with_sc(checker::Program program, const Request& request, const Budget& budget,
                            checker::SearchResult& found) {
  constexpr const char* also =
      "Every access here finds the latest store, so this fails under sequential consistency too.";
  const checker::Trace& trace = simplest(found.violations);
  if (!checker::is_weak(trace.choices)) return also;
  const double seconds = std::max(5.0, 3 * budget.seconds_used());
  const checker::Limits limits = limits_within(seconds, request.options, budget);
  program.memory_model = MemoryModel::sc;
  const checker::SearchResult under_sc = search_by(request.mode, program, request.options, limits);
  if (!under_sc.violations.empty()) {
    found.violations = under_sc.violations;
    return also;
  }
  if (!under_sc.limit.empty()) {
    return fmt::format(
        "This needs weak memory. A search under sequential consistency reached {} with no "
        "violation.",
        under_sc.limit);
  }
  return fmt::format("This needs weak memory: under sequential consistency, {} passes.",
                     request.mode == Mode::explore
                         ? "every schedule" + within(request.options.bound)
                         : "a sample of the same size");
}

/// An operation that only a forked job had come to would not be heard of.
Result examine_orders(const checker::Program& program, const Request& request,
                      const Budget& budget) {
  Options alone = request.options;
  alone.jobs = 1;
  const auto search = [&](const Options& options) {
    return search_by(request.mode, program, options, limits_of(options, budget));
  };
  Weakener weakener(*program.native);
  Result result = verdict_on(search(alone), program, request);
  if (!result.passed()) return result;
  result.orders = weakener.try_each([&] { return search(request.options); });
  result.report += table_of(result.orders);
  return result;
}

Result examine(const checker::Program& program, const Request& request) {
  if (request.options.weaken && !instrumented()) {
    return wrong_option("to weaken orders needs poolproof::instrumented");
  }
  if (request.options.symmetric && instrumented()) {
    return wrong_option("symmetric needs the checked types, and not poolproof::instrumented");
  }
  const Budget budget(request.options.time_limit.count());
  checker::SearchResult found = instrumented() ? search_native(program, request, budget)
                                               : search_checked_types(program, request, budget);
  if (!found.limit.empty() && interrupted()) found.limit = Budget::cause();
  if (untraced_failure[0] != '\0') {
    return {Verdict::violated,
            fmt::format("{}\nThis assertion failed in some schedule. For the trace, include "
                        "<poolproof/check.hpp> in its file.\n",
                        untraced_failure.data()),
            "assertion"};
  }
  const bool is_weak = found.weaker_orders && program.memory_model == MemoryModel::rc11;
  std::string comparison;
  if (is_weak && !found.violations.empty())
    comparison = compare_with_sc(program, request, budget, found);
  Result result = verdict_on(found, program, request, comparison);
  if (!result.passed() || !request.options.weaken) return result;
  return examine_orders(program, request, budget);
}

}  // namespace

Result search_here(const Request& request, WorkCounter& executions) {
  executions_so_far = &executions;
  const Session session;
  try {
    return hosted(request, false, [&](const auto& program) { return examine(program, request); });
  } catch (const std::invalid_argument& error) {
    return wrong_option(error.what());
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
    return hosted(request, true, [&](const checker::Program& program) {
      return violation(program, schedule, request.identity);
    });
  } catch (const checker::BadProgram& error) {
    return inconclusive(error.what());
  } catch (const checker::Diverged& error) {
    return inconclusive(fmt::format(
        "The schedule in POOLPROOF_REPLAY no longer fits: {}. Unset it to search again.",
        error.what()));
  }
}

bool searching() { return in_session; }

void fail_untraced(const char* file, int line, const char* message) {
  // There GoogleTest's own memory and lock are state, so the execution can end inside it.
  if (instrumented() && in_session) fail_assertion(file != nullptr ? file : "", line, message);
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
