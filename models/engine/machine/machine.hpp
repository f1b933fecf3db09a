// One program, run a move at a time, and taken back to any earlier state on its path.
//
// A search calls the first group of functions from its own stack. The program's calls arrive on its
// threads' stacks, and a thread is suspended only when another must be chosen.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <poolproof/checker/model.hpp>
#include <poolproof/checker/search.hpp>

#include "engine/machine/narrator.hpp"
#include "engine/reduce/conflicts.hpp"
#include "engine/semantics/races.hpp"
#include "engine/state/allocator.hpp"
#include "engine/state/fibers.hpp"
#include "engine/state/findings.hpp"
#include "engine/state/heap.hpp"
#include "engine/state/memory.hpp"

namespace poolproof::checker::detail {

enum class MoveKind : std::uint8_t { step, time_out, spurious_wakeup };

/// One decision of the scheduler.
struct Move {
  std::uint8_t thread = 0;
  MoveKind kind = MoveKind::step;
  /// Which waiter a notify_one wakes, or one more than which time-out is offered. Counted from 0.
  std::uint8_t pick = 0;

  bool operator==(const Move&) const = default;
};

/// A choice is a move and, so that a changed program is noticed, the action that it performs.
std::int32_t encode_choice(Move move, Action action);
Move move_of(std::int32_t choice);

/// Among the choices of a livelock, this stands before those that repeat for ever.
inline constexpr std::int32_t cycle_mark = -1;

/// How far a move runs. With no preemption left to spend, there is no choice until a thread blocks.
enum class Pace : std::uint8_t { to_next_choice, until_blocked };

struct MachineOptions {
  enum class Races : std::uint8_t { in_the_key, by_vector_clocks };

  Races races = Races::by_vector_clocks;
  bool spurious_wakeups = true;
  bool counts_commute = false;
  Conflicts* conflicts = nullptr;  ///< If set, a move goes on for as many steps as this allows.
  Narrator* narrator = nullptr;
  std::string_view halt_on;  ///< A property whose violation ends the execution.
};

/// The process's one address space for programs, which each Machine uses in turn.
struct Arena {
  Memory memory;
  Fibers fibers;
  Heaps heaps{memory};

  Arena();
  static Arena& instance();

  /// Null until the first program runs.
  static std::atomic<const Memory*> program_memory;
};

class Machine {
 public:
  struct Snapshot {
    Memory::Mark memory;
    std::size_t races = 0;
    std::size_t choices = 0;
    int running = 0;
    int preemptions = 0;
    ThreadSet ready = 0;
  };

  /// Runs the program up to its first choice.
  Machine(const Program& program, Findings& findings, MachineOptions options);

  bool ended() const { return ended_; }

  /// The threads that can step.
  ThreadSet ready() const { return ready_; }

  /// The thread that can go on without a preemption, or none.
  ThreadSet favoured() const;

  /// Appends the possible moves: steps, the favoured thread's first; time-outs; spurious wake-ups.
  void list_moves(std::vector<Move>& moves) const;
  int cost(Move move) const;
  std::int32_t choice_for(Move move) const;

  /// Makes the move, and runs on to the next choice. Throws whatever the program's refusal or its
  /// Observer did.
  void take(Move move, Pace pace = Pace::to_next_choice);

  /// The threads that could step at some point of the last move, other than its end.
  ThreadSet ready_on_the_way() const { return ready_on_the_way_; }

  Key key() { return memory_.key(); }
  Snapshot save();
  void restore(const Snapshot& snapshot);

  /// Goes on from whatever Memory now holds, which lacks the stacks and records of some unfinished
  /// threads. A move that would depend on those ends at a limit.
  void resume_without(ThreadSet absent);

  const Choices& choices() const { return choices_; }
  int preemptions() const { return preemptions_; }
  std::size_t bytes_used() const { return memory_.undo_bytes(); }

  /// Records that the choices from `cycle_start` on can repeat for ever.
  void report_livelock(std::size_t cycle_start, ThreadSet spinning);

  // The program's calls: stepping.cpp and services.cpp.

  static Machine* active() { return active_; }
  [[noreturn]] static void thread_main();

  /// These return false while the thread must be suspended, and true once result() is its answer.
  bool announce(const Request& request, const void* frame);
  bool resumed();
  std::uint64_t result() const { return result_; }
  void suspend() { fibers_.suspend(); }

  int current() const { return current_; }
  World& world() const { return world_; }
  bool narrating() const { return options_.narrator != nullptr; }
  void observe() const {
    if (options_.conflicts != nullptr) options_.conflicts->observe();
  }

  void check_room();
  void* allocate(std::size_t bytes, std::size_t alignment);
  void release(void* block);
  void create_plain(const Cell& cell, Where where);
  void access_plain(const Cell& cell, Action action, Where where);
  void access_guarded(const Cell& cell, Where where);
  void peek(const Cell& cell, Side caller);
  void destroy(Cell& cell, Lifetime lifetime);
  void watch(const void* object, World::Watcher watcher);
  std::int64_t read_epoch();
  void reach_epoch(std::int64_t epoch);
  bool failed_spuriously() const { return failed_spuriously_; }
  void use(const void* object, Use use) const;
  void publish(const void* channel) { races_->release(current_, memory_.offset_of(channel)); }
  void learn(const void* channel) { races_->acquire(current_, memory_.offset_of(channel)); }
  void close_channel(const void* channel) { races_->forget_object(memory_.offset_of(channel)); }
  int identity_of(int thread) const;
  void give_up_identity(int thread);
  int count_threads();
  void enter(Phase phase);
  void name_thread(std::string_view name) const;
  void narrate(const Operation& operation);
  void remark(const void* object, std::uint64_t first, std::uint64_t second, Where where);
  void violate(std::string_view property, std::string_view message);
  void record_outcome(std::string_view outcome);

  /// The calling step looks at what the other threads are about to do.
  void inspect_threads();
  model::ThreadState state_of(int thread) const;
  const void* blocker_of(int thread) const;

  [[noreturn]] void finish();
  [[noreturn]] void fail(std::string_view property, std::string_view message);
  [[noreturn]] void refuse(std::string_view message);

 private:
  /// Makes this the active machine and catches the program's faults, for as long as it lives.
  class Session {
   public:
    explicit Session(Machine& machine);
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;
    ~Session();
  };

  /// Where a new thread starts.
  struct Launch {
    void (*run)(void*);
    void* argument;
  };

  // machine.cpp: scheduling.
  Request& request_of(int thread) const { return world_.threads[thread].request; }
  template <class Test>
  ThreadSet threads_where(Test test) const;
  ThreadSet sleepers(const Cell* condition = nullptr) const;
  ThreadSet timed_sleepers() const;
  ThreadSet overdue_waiters(const Cell* condition) const;
  ThreadSet ready_with(Flags flag) const;
  bool is_ready(int thread) const;
  void update_ready();
  int picks(int thread) const;
  void run(Move move);
  void settle();
  void run_fixed_phase();
  void report_deadlock();
  void launch(int thread, Launch launch);
  [[noreturn]] void hit_limit(std::string_view limit);
  void trespass();
  [[noreturn]] void fault(const void* address);

  // stepping.cpp
  bool may_go_on();
  bool may_run_on(Conflicts::Site* site);
  void refresh_predicates();
  ThreadSet threads_apart_from(int thread) const;
  Conflicts::Site& site_of(int thread);
  Conflicts::Site& site_of(Move move);
  Conflicts::Site& time_out_site(const Conflicts::Site& of_wait) const;
  void record_uses(Conflicts::Site& site, const Request& request);

  // operations.cpp
  bool execute(Move move);
  void perform(Request& request, Operation& operation, Move move);
  void access_atomic(const Request& request, Operation& operation);
  void require_one_mutex(const Cell& condition, const Cell* mutex);
  ThreadSet notify(const Request& request, int pick);
  void take_mutex(Cell& mutex, std::uint64_t times);
  void give_mutex(Cell& mutex, std::uint64_t times);
  void wake(int thread, Waking reason);
  void time_out(int thread);
  void rest(const Request& request, Move move);
  int spawn(Flags flags);
  void reuse_identity(int child);
  void join(int thread);
  void exit_thread();
  void announce_done(const Operation& operation, const Cell* cell);

  // services.cpp
  Cell& checked(const void* object);
  void use_pseudo(Offset object, Use use) const;
  void destroy_data(const Cell& cell);

  static Machine* active_;

  Findings& findings_;
  MachineOptions options_;
  Session session_;
  Memory& memory_;
  Fibers& fibers_;
  Heaps& heaps_;
  World& world_;
  std::unique_ptr<RaceDetector> races_;

  // Saved and restored, but no part of the key.
  Choices choices_;
  int running_ = 0;
  int preemptions_ = 0;
  ThreadSet ready_ = 0;
  bool ended_ = false;

  ThreadSet absent_ = 0;
  std::vector<const Cell*> destroyed_;  ///< Since resume_without(), if any thread is absent.

  // These last for one move.
  int current_ = 0;
  Move move_;
  ThreadSet ready_on_the_way_ = 0;
  std::size_t run_on_until_ = 0;  ///< The number of choices at which Pace::until_blocked stops.
  Launch launch_{};
  std::uint64_t result_ = 0;
  bool failed_spuriously_ = false;
  int fuel_ = 0;            ///< In a fixed phase, the steps left before threads must take turns.
  bool launching_ = false;  ///< The current thread has yet to reach its first operation.
  bool at_rest_ = true;     ///< The step in progress began with no other thread able to step.
  bool in_step_ = false;    ///< A watcher or a predicate is running, and may not take a step.
  std::exception_ptr error_;

  std::array<Conflicts::Site*, max_threads> last_sites_{};
};

template <class Test>
ThreadSet Machine::threads_where(Test test) const {
  ThreadSet found = 0;
  for (ThreadSet left = world_.unfinished; left != 0; left &= left - 1) {
    if (test(first_of(left))) found |= only(first_of(left));
  }
  return found;
}

/// The mutex of a lock, an unlock or a wait.
inline Cell* mutex_of(const Request& request) {
  const bool waits = request.action == Action::wait || request.action == Action::time_out ||
                     request.action == Action::wake;
  return waits ? pointer_of<Cell>(request.first) : request.cell;
}

/// The condition, if this is the unlock or the lock of a wait whose time had already run out.
inline Cell* overdue_on(const Request& request) {
  const bool may_be = request.action == Action::lock || request.action == Action::unlock;
  return may_be ? pointer_of<Cell>(request.first) : nullptr;
}

inline bool counts_down(const Request& request) { return request.flags == (counts | releases); }

inline bool can_lock(const Cell& mutex, int thread) {
  return mutex.owner == 0 ||
         (mutex.owner == thread + 1 && static_cast<Reentry>(mutex.kind) == Reentry::allowed);
}

inline constexpr std::string_view absent_thread = "the absence of a thread";

/// In one execution.
inline constexpr std::size_t max_steps = 250'000;

/// A fixed phase lets one thread run on for this many steps after each rest.
inline constexpr int fixed_phase_fuel = 2000;

}  // namespace poolproof::checker::detail
