// What an operation means: the one interface between the primitives and the rest of the engine.
//
// Each primitive has a file in this folder, which defines a Meaning for each of its Actions. The
// scheduler, the reductions and the narrator ask these, and know no primitive.
//
// Invariant: a primitive keeps all its state in its Cell and in the World, where it is hashed and
// restored. Only `check` and `perform` have effects.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "engine/semantics/context.hpp"
#include "engine/semantics/footprint.hpp"
#include "engine/semantics/names.hpp"

namespace poolproof::checker::detail {

/// A time-out is offered to a request that has the flag may_expire, and a spurious wake-up to one
/// that has may_fail, if its thread is ready or asleep. A late move is a step at an old store.
enum class MoveKind : std::uint8_t { step, time_out, spurious_wakeup, late };

/// One decision of the scheduler: a transition.
struct Move {
  std::uint8_t thread = 0;
  MoveKind kind = MoveKind::step;
  std::uint8_t pick =
      0;  ///< Which of Meaning::picks, counted from 0. For an atomic, see Rc11::LateUses.

  bool operator==(const Move&) const = default;
};

/// No program may count on the others: they need never happen.
constexpr bool is_dependable(Move move) { return move.kind <= MoveKind::time_out; }

/// What step() returns to the program, or nothing if the thread must move again first.
using Answer = std::optional<std::uint64_t>;

/// An operation that is being performed.
struct Step {
  Context& context;
  Move move;
  Request request;      ///< A copy. The thread's own is context.world.request_of(move.thread).
  Operation operation;  ///< What the narrator and the watchers will be told.

  void report() const { context.report(operation, request.size == 0 ? request.cell : nullptr); }

  /// Ends the operation. Its request goes first, so that a watcher finds the thread past it.
  Answer complete(std::uint64_t result = 0) const {
    context.world.request_of(move.thread) = {};
    report();
    return result;
  }
};

// Each step looks several of these up, which is fastest if their size is a power of two.
struct alignas(128) Meaning {
  using Objects = std::array<const Cell*, 2>;
  using Predicate = const std::function<bool()>*;

  // When it can be performed, and in how many ways.

  /// Null means always. It may read the World and the objects in the footprint, and nothing else.
  bool (*ready)(const World&, int thread) = nullptr;
  /// How many outcomes the search must try, at most 64. Null means one.
  int (*picks)(const World&, const Request&) = nullptr;
  /// Code of the program's, or null. The machine keeps its value in Request::predicate_holds.
  Predicate (*predicate)(const Request&) = nullptr;
  /// While it is not ready, a time-out or a spurious wake-up may end it. With no `ready`, it never
  /// is.
  bool sleeps = false;
  /// It is thread 0's, costs no preemption, and is never merged. While it is ready no other thread
  /// may move, and if it is not, it is performed once no other can step.
  bool directs = false;
  /// It may block a thread that was ready, which the test of a livelock's fairness must know.
  bool disables = false;
  /// To run another thread first costs no preemption.
  bool gives_way = false;

  // What it uses.

  Mover mover = Mover::plain;
  /// Must name all the shared state that `ready` reads or `perform` touches, whatever its values.
  void (*footprint)(const Request&, Footprint&) = [](const Request& request, Footprint& uses) {
    uses.add(request.cell, Use::write);
  };
  /// The objects that may not be destroyed while it is pending.
  Objects (*objects)(const Request&) = [](const Request& request) { return Objects{request.cell}; };
  /// Whether other threads' steps read or change this pending request. Null means never.
  bool (*exposed)(const Request&) = nullptr;

  // What it does.

  /// Runs when a thread comes to the operation, before the scheduler hears of it.
  void (*check)(Context&, const Request&) = [](Context& context, const Request& request) {
    context.checked(request.cell);
  };
  Answer (*perform)(Step&) = nullptr;

  // How it is worded.

  std::string (*describe)(Names&, const Operation&) = nullptr;
  /// In a deadlock, what follows "waits for".
  std::string (*describe_wait)(Names&, const Request&) = [](Names&, const Request&) {
    return std::string("something that no thread will do");
  };
  /// For model::blocker_of.
  const void* (*blocker)(const Request&) = [](const Request& request) -> const
      void* { return request.cell; };
  bool eventful = true;  ///< As in Event.
};

/// The `check` of an operation that has no Cell.
inline void check_nothing(Context& /*context*/, const Request& /*request*/) {}

inline void use_nothing(const Request& /*request*/, Footprint& /*footprint*/) {}

/// For each Action, some file defines `Meaning define(Of<ACTION>)`, or no program links.
template <Action>
struct Of {};

inline constinit std::array<Meaning, static_cast<std::size_t>(Action::remark) + 1> meanings;

/// Fills that table. It is called once, before the first program runs.
void define_meanings();

inline const Meaning& meaning_of(Action action) {
  return meanings[static_cast<std::size_t>(action)];
}

inline const Meaning& meaning_of(const Request& request) { return meaning_of(request.action); }

inline bool is_ready(const World& world, int thread) {
  const Meaning& meaning = meaning_of(world.request_of(thread));
  if (meaning.ready == nullptr) return !meaning.sleeps;
  return meaning.ready(world, thread);
}

inline Meaning::Predicate predicate_in(const Request& request) {
  const Meaning& meaning = meaning_of(request);
  return meaning.predicate != nullptr ? meaning.predicate(request) : nullptr;
}

inline bool is_exposed(const Request& request) {
  const Meaning& meaning = meaning_of(request);
  return meaning.exposed != nullptr && meaning.exposed(request);
}

inline bool is_timed_sleep(const Request& request) {
  return meaning_of(request).sleeps && (request.flags & may_expire) != 0;
}

inline Answer perform(Context& context, Move move) {
  const Request& request = context.world.request_of(move.thread);
  Step step{context, move, request, {request.action, move.thread, request.cell}};
  step.operation.where = request.where;
  step.operation.size = request.size;
  return meaning_of(request).perform(step);
}

}  // namespace poolproof::checker::detail
