// The three ways to run a program: every schedule, sampled schedules, and one given schedule.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

#include <poolproof/checker/operation.hpp>
#include <poolproof/checker/trace.hpp>

namespace poolproof::checker {

/// Follows one execution from outside. It may read the program's memory, model::context() included,
/// and what it allocates is no part of the program's state.
class Observer {
 public:
  virtual ~Observer() = default;

  /// Called after each operation. `event` arrives described in general terms, for the observer to
  /// reword; an event whose text it clears is left out of the trace.
  virtual void on_operation(const Operation& operation, Event& event) = 0;

  /// Called on a thread's own stack when it comes to an operation, which it may never perform.
  virtual void on_arrival(int /*thread*/) {}

  /// What to call an object, or nothing to leave it a number. `size` may be 0.
  virtual std::string name_of(const void* /*object*/, std::size_t /*size*/) { return {}; }
};

/// Hears every operation, as an Observer does, with no cost for words.
using Listener = std::function<void(const Operation&)>;

/// When a time-out may fire: at any step, or only when no thread can go on, the earliest first.
enum class Timeouts : std::uint8_t { any, idle };

/// What each thread may use. A search that needs more is incomplete.
struct Room {
  static constexpr std::size_t most_bytes = std::size_t{56} << 20U;  ///< For the two together.

  std::size_t stack_bytes = std::size_t{400} << 10U;
  std::size_t heap_bytes = std::size_t{3} << 20U;

  bool operator==(const Room&) const = default;
};

/// Which stores an atomic access may see: those that RC11 allows, or only the latest.
enum class MemoryModel : std::uint8_t { rc11, sc };

namespace detail {
struct Native;
}

struct Program {
  std::function<void()> main;                           ///< Thread 0.
  std::function<std::unique_ptr<Observer>()> narrator;  ///< Optional. One is made for each trace.
  Room room;
  detail::Native* native = nullptr;  ///< Set for a program that is not on the checked types.
  MemoryModel memory_model = MemoryModel::rc11;
  /// A promise that it does the same wherever its objects lie, and whichever of its NamelessThreads
  /// is which. It turns on the reduction "symmetry", and the search cannot tell if it is broken.
  bool nameless = false;
  /// With `nameless`, a promise that it keeps each address as a plain pointer, in a word of its
  /// own. The search may then move its blocks and stacks, and so join "sets" to "symmetry".
  bool movable = false;
  /// With `nameless`, a CheckedSync::thread is as a NamelessThread: its id has no number, and is
  /// never reused.
  bool nameless_users = false;
};

struct Progress {
  std::optional<int> bound;
  std::uint64_t executions = 0;
  std::uint64_t states = 0;
};

struct Limits {
  std::optional<double> seconds;
  std::size_t memory_bytes = std::size_t{1} << 30U;
  std::optional<std::uint64_t> executions;  ///< A limit that repeats exactly, as time does not.
  /// Called about ten times a second. Returning false ends the search, incomplete.
  std::function<bool(const Progress&)> on_progress;
};

struct SearchOptions {
  std::optional<int> bound = 2;  ///< Preemptions, or none.
  bool stop_at_first = false;
  bool spurious_wakeups = true;
  std::set<std::string> disabled;  ///< Those of reduction_names() to switch off.
  int jobs = 1;                    ///< Processes that share this one search.
  Limits limits;
  /// If set, receives the choices of each execution, as far as it was new, and there is one job. It
  /// may not run a program.
  std::function<void(const Choices&)> on_execution;
  /// With no bound, how many states are searched singly before the reduction "sets" takes over, or
  /// twice as many under "symmetry". It has a short trial after a fortieth of them, or under
  /// "symmetry" a thousandth. In a movable program it takes over then.
  std::uint64_t states_before_sets = 2'000'000;
};

enum class Scheduler : std::uint8_t { pct, random };

struct SampleOptions {
  Scheduler scheduler = Scheduler::pct;
  std::uint64_t seed = 0;
  std::uint64_t runs = 1000;
  bool stop_at_first = false;
  /// If set, receives the choices of each execution, which replay() can then show an Observer.
  std::function<void(const Choices&)> on_execution;
  Limits limits;
  Listener on_operation;  ///< If set, hears each execution from its start.
};

struct SearchResult {
  bool complete = false;  ///< Every schedule within the bound was covered. Never so for a sample.
  std::string limit;      ///< The limit that ended it, as a phrase: "the time limit". Or empty.
  std::optional<int> covered_bound;  ///< The highest numbered bound that was searched to its end.
  std::vector<Trace> violations;     ///< One for each property, with the fewest preemptions found.
  std::set<std::string> outcomes;
  std::uint64_t executions = 0;
  std::uint64_t states = 0;
  double seconds = 0;
  bool weaker_orders = false;    ///< An atomic access asked for less than sequential consistency.
  bool trusted_owner = false;    ///< A destruction was taken to be ordered by a std::shared_ptr.
  bool hurried_spin = false;     ///< A long spin was preempted only near its ends.
  bool forgot_stores = false;    ///< An old store was dropped while a thread could still see it.
  bool rationed_stores = false;  ///< An old store was used so often that it was offered no more.
  Choices counted_spin;  ///< If a loop was met that never repeats a state: a way into it, and on.
  bool renamed = false;  ///< That it is complete rests on "symmetry", and so on Program::nameless.
};

/// The program called model::refuse.
struct BadProgram : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The program did not follow the choices that it was given.
struct Diverged : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Whether some access in this execution is to an old store, which MemoryModel::sc rules out.
bool is_weak(const Choices& choices);

/// The names of the reductions, "cache" among them.
const std::vector<std::string>& reduction_names();

// These run in the calling process, one at a time. Besides the properties that the program names,
// they report "data-race", "deadlock", "exception" (one that escapes a thread, or std::terminate)
// and "crash" (a bad memory access). Each of those four ends its execution.
SearchResult explore(const Program& program, const SearchOptions& options);
SearchResult sample(const Program& program, const SampleOptions& options);

/// Follows `choices`, with the program's narrator, until `property` is violated or, if that is
/// empty, until the choices end. Throws Diverged if it cannot.
Trace replay(const Program& program, const Choices& choices, const std::string& property);

/// The same until the choices end, for a listener and with no trace.
void follow(const Program& program, const Choices& choices, const Listener& listener);

}  // namespace poolproof::checker
