// What a primitive may use of the execution that it is part of.
//
// Invariant: these are called on a thread of the program, and on the checker's side.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <memory>
#include <string_view>

#include "engine/semantics/races.hpp"
#include "engine/state/heap.hpp"
#include "engine/state/memory.hpp"

namespace poolproof::checker::detail {

/// Freed memory is zeroed, so a pointer read from it leads to an address below this.
inline constexpr std::uint64_t null_page_bytes = 64 << 10U;

class Rc11;

/// Where a new thread starts.
struct Launch {
  void (*run)(void*);
  void* argument;
};

class Context {
 public:
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  virtual ~Context() = default;

  /// The cell of an object that is alive. For any other address the execution ends.
  Cell& checked(const void* object) {
    Cell* const cell = pointer_of<Cell>(word_of(object));
    if (!memory.is_state(cell) || cell->tag != Cell::alive) reject(cell);
    return *cell;
  }

  // Happens-before: all that came before a release comes before what follows a later acquire, until
  // the object's releases are forgotten.
  void release(const void* object) const { races->release(current, memory.offset_of(object)); }
  void acquire(const void* object) const { races->acquire(current, memory.offset_of(object)); }
  void forget_releases(const void* object) const { races->forget_object(memory.offset_of(object)); }

  /// The step in progress uses shared state, beyond its operation's Footprint.
  virtual void use(Offset object, Use use) = 0;
  void touch(const void* object, Use how) { use(memory.offset_of(object), how); }

  /// The step in progress looks at what the other threads are about to do.
  virtual void inspect_threads() = 0;

  /// Tells the narrator, and then the cell's watcher if there is one.
  virtual void report(const Operation& operation, const Cell* cell) = 0;
  virtual bool narrating() const = 0;
  virtual void note_destroyed(const Cell& cell) = 0;

  /// Gives a native program's trace the line at which it fails. Saved traces of others have none.
  void note_fault(Fault fault, const void* object) {
    if (native != nullptr)
      report({Action::fault, current, object, 0, std::uint64_t(fault)}, nullptr);
  }

  /// A destruction was taken to be ordered by a std::shared_ptr, and the result must say so.
  virtual void note_trusted_owner() = 0;

  /// Runs a new thread up to its first operation.
  virtual void launch(int thread, Launch launch) = 0;

  // These end the execution: with a violation, with no verdict, and with BadProgram.
  [[noreturn]] virtual void fail(std::string_view property, std::string_view message) = 0;
  [[noreturn]] virtual void hit_limit(std::string_view limit) = 0;
  [[noreturn]] virtual void refuse(std::string_view message) = 0;

  Memory& memory;
  World& world;
  Heaps heaps;
  std::unique_ptr<RaceDetector> races;
  Rc11* rc11 = nullptr;   ///< `races` again, unless every access finds the latest store.
  const Native* native;   ///< Null on the checked types.
  int current = 0;        ///< The thread that is running.
  bool fruitful = false;  ///< The move in progress has changed what another thread could see.

 protected:
  Context(Memory& its_memory, const Native* its_native)
      : memory(its_memory), world(memory.world()), heaps(memory), native(its_native) {}

 private:
  [[noreturn, gnu::cold]] void reject(const Cell* cell) {
    if (!memory.is_state(cell) && word_of(cell) >= null_page_bytes) {
      refuse("The program uses a checked object that it did not make itself, such as a global.");
    }
    touch(cell, Use::write);  // So that the other order is tried too.
    note_fault(Fault::destroyed_object, cell);
    fail("data-race", "A thread uses an object that has been destroyed.");
    std::abort();
  }
};

}  // namespace poolproof::checker::detail
