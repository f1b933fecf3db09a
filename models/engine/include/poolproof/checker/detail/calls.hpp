// How the checked types call the checker. Programs use runtime.hpp and model.hpp instead.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <source_location>
#include <string_view>

#include <poolproof/checker/operation.hpp>

namespace poolproof::checker::detail {

using Where = std::source_location;

/// The state of one checked object. It is the object's first member, so they share an address.
struct Cell {
  static constexpr std::uint16_t alive = 0xA11E;
  static constexpr std::uint32_t address = 16;  ///< Added to the kind of an atomic pointer.
  static constexpr std::uint32_t data = 32;     ///< The kind of data whose destruction is a write.

  std::uint16_t tag = alive;  ///< Anything else means destroyed or freed.
  std::uint8_t watcher = 0;   ///< One more than the index of its watcher, or 0.
  std::uint8_t owner = 0;     ///< A mutex: one more than the number of its holder, or 0.
  std::uint32_t kind = 0;     ///< An atomic: its size in bytes. A mutex: its Reentry.
  std::uint64_t value = 0;    ///< An atomic: its value. A mutex: how many times it is held.
};

enum class Reentry : std::uint8_t { blocks, allowed };
enum class Patience : std::uint8_t { endless, timed };
enum class Resting : std::uint8_t { awaits, offers };

/// What else than the program's own logic keeps an object alive while it is used.
enum class Lifetime : std::uint8_t { unprotected, counted };

/// What an operation asks for beyond its operands.
enum Flags : std::uint8_t {
  acquires = 1,
  releases = 2,
  acquires_on_failure = 4,
  weaker_order = 8,  ///< The program asked for less than sequential consistency.
  counts = 16,       ///< An Action::modify of a Count. It acquires only if it leaves 0.
  may_expire = 32,   ///< A timed wait that was woken. It may yet report a time-out.
  may_fail = 64,     ///< An Action::compare that may fail spuriously.
  reuses_id = 128,   ///< An Action::spawn that takes an identity which has been given up, if any.
  succeeds_sequentially = 128,  ///< An Action::compare whose order is weaker only if it fails.
  unordered = 0,
  sequential = acquires | releases | acquires_on_failure,
};

constexpr Flags flags_of(std::memory_order order) {
  switch (order) {
    case std::memory_order_seq_cst:
      return sequential;
    case std::memory_order_acq_rel:
      return Flags(sequential | weaker_order);
    case std::memory_order_release:
      return Flags(releases | weaker_order);
    case std::memory_order_relaxed:
      return weaker_order;
    default:
      return Flags(acquires | acquires_on_failure | weaker_order);
  }
}

constexpr Flags flags_of(std::memory_order success, std::memory_order failure) {
  const bool differ = success == std::memory_order_seq_cst && failure != success;
  return Flags((flags_of(success) & ~acquires_on_failure) |
               (flags_of(failure) & (acquires_on_failure | weaker_order)) |
               (differ ? succeeds_sequentially : 0));
}

/// How a step uses an object. Two holds contend. A count_down may be brought forward past any use
/// that counts, and a doze, which ends a sleep by itself, put off past a read or a notify. Any
/// other pair but two reads, two count_ups or two dozes is a race. To destroy is to write, and also
/// fails if another thread has only come to the object.
enum class Use : std::uint8_t { read, write, hold, count_up, count_down, notify, doze, destroy };

/// How Action::modify combines its operand with the value.
enum class Arithmetic : std::uint8_t { replace, add, bit_and, bit_or, bit_xor };

/// Takes one step, once the schedule allows.
///
///   action     first            second       result
///   load                                     the value
///   store      the value
///   modify     the operand      Arithmetic   the value before
///   compare    the new value    expected     the value before
///   fence
///   lock       a condition or 0              (See Condition::overdue.)
///   unlock     the same
///   try_lock                                 whether it did
///   wait       the mutex        Patience     whether it timed out
///   spawn      void (*)(void*)  its argument the thread's number
///   join       the thread       its Thread
///   pause      a predicate or 0
///   rest       Resting                       whether a time-out fired
std::uint64_t step(Action action, const Cell* cell, std::uint64_t first, std::uint64_t second,
                   Where where, Flags flags = sequential);

// None of these is a step.

/// Checks an Action::read or Action::write of plain data for a race.
void access_plain(const Cell& cell, Action action, Where where);
void create_plain(const Cell& cell, Where where);

/// Checks that the calling thread holds the mutex whose address is the cell's value.
void access_guarded(const Cell& cell, Where where);

/// The calling step reads the cell without an operation of its own.
void peek(const Cell& cell);

void destroy(Cell& cell, Lifetime lifetime = Lifetime::unprotected);

/// How many time-outs a reader of the clock could have noticed.
std::int64_t read_epoch();

/// Moves the clock on, unless it is already that far.
void reach_epoch(std::int64_t epoch);
inline constexpr std::int64_t max_epoch = 3000;

/// Whether the Action::compare that has just returned failed spuriously.
bool failed_spuriously();

/// The calling step uses shared memory that has no Cell, so its order with other such uses matters.
void touch(const void* object, Use use);

/// What a thread did before it published happens before what follows a later learn(). A channel is
/// any address that no other has until it is closed.
void publish(const void* channel);
void learn(const void* channel);
void close_channel(const void* channel);

/// What ThreadId compares. It is the thread's number, unless it was started with reuses_id.
int identity_of(int thread);

/// Lets a later thread have this one's identity, once this one has ended.
void give_up_identity(int thread);

void name_thread(std::string_view name);

// For a program with Program::nameless.

/// A token is an address that stands for a thread, and is never followed.
enum class Token : std::uint8_t { handle = 8, id = 16 };

std::uint64_t own_token(Token kind);

constexpr std::uint64_t id_in(std::uint64_t handle) {
  return handle - std::uint64_t(Token::handle) + std::uint64_t(Token::id);
}

/// These two are steps. The token is a Token::handle.
std::uint64_t spawn_nameless(void (*run)(void*), void* argument, Where where);
void join_nameless(std::uint64_t token, const void* handle, Where where);

/// It matters which thread this handle has. That ends "symmetry" if its block has another.
void single_out(const void* handle);

/// That singles it out, unless the others follow it to one block. It clears `from`, which the
/// program's compiler might not if that is about to be destroyed.
void move_handle(std::uint64_t& from, std::uint64_t& to);

/// Whether Program::nameless_users applies.
bool has_nameless_users();

/// The number of the thread whose token this is. It ends "symmetry", unless no choice has been
/// made.
int number_of(std::uint64_t token);

/// The calling thread's number if the program has been told it, and otherwise -1.
int known_number();

/// Words of the program's own that go with a thread, as thread_local variables would.
using ThreadNotes = std::array<std::uint32_t, 4>;
ThreadNotes& own_notes();
ThreadNotes& notes_of(int thread);

/// Before the first choice: the block keeps its address in every state, so that the search can tell
/// which steps a mutex in it keeps apart. That only makes the search faster.
void anchor(const void* object);

/// Whether the reduction "statistics" is on. If so, the program may leave uncounted what it only
/// reports. It must take the same steps either way.
bool drops_statistics();

/// Records a violation after which the execution makes no sense, and ends it.
[[noreturn]] void fail(std::string_view property, std::string_view message);

template <class T>
std::uint64_t word_of(T* pointer) {
  return reinterpret_cast<std::uintptr_t>(pointer);  // NOLINT(*-reinterpret-cast)
}

template <class T>
T* pointer_of(std::uint64_t word) {
  return reinterpret_cast<T*>(word);  // NOLINT(*-reinterpret-cast, performance-no-int-to-ptr)
}

/// What the checked objects have in common: a cell, a fixed address, and a noticed end.
class Object {
 public:
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;

 protected:
  explicit Object(std::uint32_t kind = 0, std::uint64_t value = 0)
      : cell_{.kind = kind, .value = value} {}
  ~Object() { destroy(cell_); }

  const Cell* cell() const { return &cell_; }

 private:
  mutable Cell cell_;
};

}  // namespace poolproof::checker::detail
