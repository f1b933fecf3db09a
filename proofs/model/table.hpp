// A table of guarded steps over a counter abstraction: the state says how many threads stand at
// each location, and never which.
//
// A location is named "function.access", after the shared access that a thread there makes next.
// A thread inside a function that has several callers is counted twice: where it stands, and at
// "caller>callee", where it will resume. The model lets any caller of that function resume, which
// allows more than the code can do, and so is safe.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <poolproof/stats.hpp>
#include <poolproof/variant.hpp>

#include "model/expr.hpp"
#include "model/variables.hpp"

namespace poolproof::proofs {

/// What an observer of the code sees of a step.
struct Access {
  std::string_view words;  ///< No two have the same.

  bool operator==(const Access&) const = default;
};

namespace access {
/// Nothing. The step stays possible until its thread's next access.
inline constexpr Access none{"goes on"};
/// Nothing, but its guard may hold for only a moment.
inline constexpr Access finds_no_task{"finds no task"};
inline constexpr Access calls_submit{"calls execute"};
inline constexpr Access calls_shutdown{"calls shutdown"};
inline constexpr Access calls_shutdown_now{"calls shutdown_now"};
inline constexpr Access calls_remove{"calls remove"};
inline constexpr Access calls_purge{"calls purge"};
inline constexpr Access calls_resize{"calls a setter"};
inline constexpr Access calls_other{"makes another call"};
inline constexpr Access returns{"returns"};
inline constexpr Access throws{"throws"};
inline constexpr Access loads_ctl{"loads ctl"};
inline constexpr Access swaps_ctl{"swaps ctl"};
inline constexpr Access fails_to_swap_ctl{"fails to swap ctl"};
inline constexpr Access decrements_ctl{"decrements ctl"};
inline constexpr Access stores_ctl{"stores ctl"};
inline constexpr Access loads_submitted{"loads submitted"};
inline constexpr Access increments_submitted{"increments submitted"};
inline constexpr Access decrements_submitted{"decrements submitted"};
inline constexpr Access raises_width{"raises a size by 1"};
inline constexpr Access lowers_width{"lowers a size by 1"};
inline constexpr Access locks{"locks"};
inline constexpr Access unlocks{"unlocks"};
inline constexpr Access declines{"declines the task"};
inline constexpr Access enqueues{"enqueues"};
inline constexpr Access finds_full{"finds the queue full"};
inline constexpr Access dequeues{"dequeues"};
inline constexpr Access extracts{"extracts a task"};
inline constexpr Access reads_queue_size{"reads the queue's size"};
inline constexpr Access starts_thread{"starts a thread"};
inline constexpr Access gets_no_thread{"gets no thread"};
inline constexpr Access ends_thread{"ends"};
inline constexpr Access starts_task{"starts a task"};
inline constexpr Access ends_task{"ends a task"};
inline constexpr Access runs_hook{"runs the terminated hook"};
}  // namespace access

enum class Urge : std::uint8_t {
  forced,    ///< While it is enabled, the pool is not at rest.
  optional,  ///< It needs a new call, a time-out, a spurious wake-up or the end of a task.
  mishap,    ///< It needs user code that throws, or a thread that cannot be had.
};

struct Assignment {
  Variable variable;
  Expr value;  ///< Of the state before the step.
};

struct Step {
  std::optional<Slot> from;     ///< None for the start of a call.
  std::optional<Slot> resumes;  ///< For a return: the caller's location, which it also leaves.
  Access access = access::none;
  Expr guard = always();
  std::vector<Assignment> effects;
  std::vector<Slot> to;        ///< For a call, the caller's location and then the callee's.
  std::optional<Slot> starts;  ///< Where a new thread begins.
  Urge urge = Urge::forced;

  /// That its allowances are not used up. Conformance and the ranking read it, and rest does not.
  Expr allowed = always();

  /// The liveness theorems assume that it is taken only finitely often, so it has no rank.
  bool finite = false;

  /// Where the table allows more than the code does, this says when the code surely can take the
  /// step. Only the search for counterexamples reads it.
  Expr realistic = always();

  /// By how much the step changes a location's counter.
  [[nodiscard]] int change_at(Slot location) const;
};

class Table {
 public:
  /// The steps of the pool's code, with this variant's switches.
  explicit Table(Variant variant);

  [[nodiscard]] Variant variant() const { return variant_; }
  [[nodiscard]] Slot slot_count() const { return static_cast<Slot>(names_.size()); }
  [[nodiscard]] const std::string& name_of(Slot slot) const { return names_[slot]; }

  /// Adds the location if it is new.
  Slot location(std::string_view name);

  /// A variable, or how many threads stand at a location.
  [[nodiscard]] Expr value_of(Slot slot) const;

  /// How many threads stand at the locations that match any of these shell patterns.
  [[nodiscard]] Expr threads(std::string name, const std::vector<std::string>& patterns) const;

  /// What is assumed of the parameters.
  [[nodiscard]] Expr valid_parameters() const;

  /// The step's guard, and that there is a thread to take it.
  [[nodiscard]] Expr enabled(const Step& step) const;

  /// No forced step is enabled.
  [[nodiscard]] Expr at_rest() const;
  static constexpr const char* rest_name = "at_rest";

  /// "execute.load: loads ctl, if count < core -> ..."
  [[nodiscard]] std::string describe(const Step& step) const;

  std::vector<Step> steps;

 private:
  Variant variant_;
  std::vector<std::string> names_;
};

/// The width that a pool with queued tasks should have: max if threads come first, or else core.
Expr full_width(Variant variant);

/// Whether the table follows the setter of full width step by step. Otherwise `resized` stays 0,
/// and nothing is known of the sizes of a resizable pool.
constexpr bool follows_resizing(Variant variant) { return variant.has(Repair::locked_sizes); }

/// A run state, as a named constant.
Expr constant(RunState value);

// Tests of the run state.
namespace var {
inline const Expr running = state == constant(RunState::running);
inline const Expr draining = state == constant(RunState::shutdown);
inline const Expr stopped = state >= constant(RunState::stop);
inline const Expr terminated = state == constant(RunState::terminated);
}  // namespace var

}  // namespace poolproof::proofs
