// Runs one body under the checker and says what came of it, with no test framework.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <source_location>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <poolproof/checker/search.hpp>

namespace poolproof::check {

using Where = std::source_location;
using Body = std::function<void()>;
using checker::MemoryModel;
using checker::Scheduler;
using checker::Timeouts;

enum class Mode : std::uint8_t { explore, fuzz };

/// A variable such as POOLPROOF_BOUND takes the place of its option: docs/commands.md lists them.
struct Options {
  /// To explore: the most preemptions in a schedule. With none, every schedule is covered.
  std::optional<int> bound = 2;

  /// To fuzz: how many schedules to try, and which. One seed always gives the same.
  std::uint64_t runs = 10'000;
  std::uint64_t seed = 0;
  Scheduler scheduler = Scheduler::pct;

  /// A search that reaches either of these is inconclusive.
  std::chrono::duration<double> time_limit = std::chrono::seconds(60);
  std::size_t memory_bytes = std::size_t{1} << 30U;

  /// So is one in which a thread needs more than these.
  std::size_t stack_bytes = checker::Room().stack_bytes;
  std::size_t heap_bytes = checker::Room().heap_bytes;

  int jobs = 1;  ///< To explore: how many processes share the search.

  // These are for code that links poolproof::instrumented.
  Timeouts timeouts = Timeouts::any;
  bool leaks = false;  ///< Whether a block that nothing points to at the end violates "leak".
  std::vector<std::string> trusted{};  ///< Code that may be called unseen, by a part of its name.
  bool weaken = false;  ///< Whether a pass is followed by searches that fill in Result::orders.

  /// MemoryModel::sc gives every atomic access the latest store.
  MemoryModel memory_model = MemoryModel::rc11;

  /// To explore: those of checker::reduction_names() to switch off.
  std::set<std::string> disabled{};

  /// For the checked types, with no bound: a promise that threads which run the same code may be
  /// taken for one another. docs/tutorial.md says what would break it.
  bool symmetric = false;
};

/// What came of trying one atomic operation at weaker orders.
struct OrderNeed {
  std::string file;
  int line = 0;
  std::string operation;            ///< Such as "load" or "fence".
  std::string order;                ///< As written: "seq_cst".
  std::vector<std::string> enough;  ///< The weakest that still pass. With none, `order` is needed.
  std::vector<std::pair<std::string, std::string>> failing;  ///< Each order, and what it violates.
  std::vector<std::string> undecided;                        ///< Those whose search met a limit.
};

enum class Verdict : std::uint8_t {
  holds,         ///< Every schedule within the bound was covered.
  sampled,       ///< No violation in the schedules tried.
  violated,      ///< `property` says what.
  inconclusive,  ///< A limit was reached, or the body cannot be checked.
};

struct Result {
  Verdict verdict = Verdict::inconclusive;
  std::string report;    ///< For people: what was covered, or the trace and how to replay it.
  std::string property;  ///< Such as "assertion", "exception", "data-race" or "deadlock".
  std::string replay;    ///< The value of POOLPROOF_REPLAY that repeats the violation.
  std::set<std::string> outcomes;    ///< All that the body passed to record().
  std::string cause;                 ///< Why it is inconclusive.
  std::vector<std::string> caveats;  ///< Sentences on what the verdict does and does not cover.
  std::uint64_t executions = 0;
  std::uint64_t states = 0;
  checker::Trace trace;  ///< Of the violation.
  MemoryModel memory_model = MemoryModel::rc11;
  std::vector<OrderNeed> orders;  ///< By file and line.

  [[nodiscard]] bool passed() const {
    return verdict == Verdict::holds || verdict == Verdict::sampled;
  }
};

/// How a replay finds one search again.
struct Identity {
  std::string name = "search";  ///< Unique in the program. It needs no quoting in a shell.
  std::string arguments;        ///< Those that make the program run this search. Nor do they.
};

/// Searches in a child process, so that nothing the body does reaches the caller. If
/// POOLPROOF_REPLAY names this search, it follows that one schedule instead, in this process.
Result run(const Body& body, Mode mode, const Options& options = {}, const Identity& identity = {});

// For use in a body.

/// Ends the execution as a violation of "assertion", unless the condition is true.
void require(bool condition, std::string_view message = "", Where where = Where::current());

/// Adds a line to the trace. It is no step, and changes nothing.
void note(std::string_view text, Where where = Where::current());

/// Adds to Result::outcomes, by which a test can show that the search reached each case.
void record(std::string_view outcome);

namespace detail {

/// Whether a search or a replay is going on in this process.
bool searching();

/// Whether this program links poolproof::instrumented.
bool instrumented();

[[noreturn]] void fail_assertion(const char* file, int line, std::string_view message);

/// For a caller that must be returned to. The search fails, but with no trace.
void fail_untraced(const char* file, int line, const char* message);

}  // namespace detail
}  // namespace poolproof::check
