// What a program on stock Relacy can ask of it. runtime.hpp makes types of these calls, and inside/
// passes each on to Relacy, whose headers no program sees.
#pragma once

#include <cstdint>
#include <source_location>
#include <string_view>

#include <poolproof/checker/operation.hpp>
#include <poolproof/checker/trace.hpp>

namespace poolproof::stock {

using Where = std::source_location;
using Word = std::uint64_t;
using Threads = std::uint64_t;  ///< A set of them, by number. They are numbered as they start.

/// A handle on one of Relacy's objects. To use it after its destruction is a `data-race`.
class Object {
 public:
  enum class Kind : std::uint8_t { atomic, variable, mutex, recursive_mutex, condition };

  explicit Object(Kind kind, Word value = 0);
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;
  ~Object();

  [[nodiscard]] bool is_alive() const;

 private:
  friend struct Cell;
  std::uint32_t index_;
};

// Steps: Relacy may switch threads before each. Every atomic access is seq_cst.

Word load(const Object& atomic, Where where);
void store(Object& atomic, Word value, Where where);
Word exchange(Object& atomic, Word value, Where where);
Word fetch_add(Object& atomic, Word value, Where where);
bool compare_exchange(Object& atomic, Word& expected, Word desired, Where where);

void lock(Object& mutex, Where where);
void unlock(Object& mutex, Where where);
void notify(Object& condition, checker::Action one_or_all, Where where);

enum class Patience : std::uint8_t { endless, timed };

/// Says whether it timed out.
bool wait(Object& condition, Object& mutex, Patience patience, Where where);

/// A step that does nothing, and orders no memory.
void pause();

/// The same, but it blocks until `ready(argument)`. That has no effects and takes no step.
void await(bool (*ready)(const void*), const void* argument);

template <class Predicate>
void await(const Predicate& ready) {
  await([](const void* stored) { return (*static_cast<const Predicate*>(stored))(); }, &ready);
}

// Not steps.

/// For Relacy's race detector. The action is a read or a write, and the first one is a write.
void access(const Object& variable, checker::Action action, Where where);

int spawn(void (*body)(void*), void* argument, Where where);
void join(int thread, Where where);
int current_thread();
Threads unfinished_threads();
void name_this_thread(std::string_view name);
int time_outs_so_far();

/// An atomic's latest value.
Word peek(const Object& atomic);

/// Calls `watcher` right after each operation on the atomic.
void watch(const Object& atomic, void (*watcher)(const checker::Operation&));

/// Plants a fault: from now on a compare-and-set of the atomic is a store, and always succeeds.
void stop_comparing(const Object& atomic);

/// Shows an Observer an Action::remark.
void remark(const void* object, Word first, Word second, Where where);

/// The execution goes on.
void violate(std::string_view property, std::string_view message);
void record_outcome(std::string_view outcome);

// These end the execution, and destroy nothing.

[[noreturn]] void finish();
[[noreturn]] void fail(std::string_view property, std::string_view message);
[[noreturn]] void refuse(std::string_view message);  ///< The search throws checker::BadProgram.

// Direction. Only thread 0 calls these.

/// Setup and closing have one fair schedule, with no time-out. A program starts in neither.
void enter(checker::Phase phase);

/// Returns once no other thread can step, except by a time-out or a spurious wake-up. Their steps
/// so far happen before its return.
void await_rest();

/// At rest, may make a time-out fire at the next await_rest(), and says whether it did. Relacy
/// chooses among them all and none, except in setup and closing, where it is the first.
bool offer_time_out();

}  // namespace poolproof::stock
