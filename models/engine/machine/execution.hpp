// The parts of a running program, wired together. It is the Context that the primitives see, and
// passes each of their calls to the part whose job that is.
//
// Invariant: no part holds anything of the program's state. That is all in Memory, but for the
// vector clocks of a search that compares no states.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "engine/machine/accesses.hpp"
#include "engine/machine/ending.hpp"
#include "engine/machine/narrator.hpp"
#include "engine/machine/session.hpp"
#include "engine/machine/stepper.hpp"
#include "engine/reduce/handles.hpp"

namespace poolproof::checker::detail {

struct MachineOptions {
  enum class Races : std::uint8_t { in_the_key, by_vector_clocks };

  Races races = Races::by_vector_clocks;
  bool spurious_wakeups = true;
  bool counts_commute = false;
  bool drops_statistics = false;
  bool renames = false;            ///< States will be compared by their Shape.
  Conflicts* conflicts = nullptr;  ///< If set, a move goes on for as many steps as this allows.
  Suspects* suspects = nullptr;    ///< If not set, the machine starts to learn its own.
  Narrator* narrator = nullptr;
  std::string_view halt_on;  ///< A property whose violation ends the execution.
};

/// The limit at which a move ends if it depends on a thread that the state lacks.
inline constexpr std::string_view absent_thread = "the absence of a thread";

class Execution final : public Context {
 public:
  Execution(const Program& program, Findings& its_findings, MachineOptions its_options);

  void use(Offset object, Use how) override { merger.use(current, object, how); }
  void inspect_threads() override;
  void report(const Operation& operation, const Cell* cell) override;
  bool narrating() const override { return options.narrator != nullptr; }
  void note_destroyed(const Cell& cell) override;
  void note_trusted_owner() override { findings.trusted_owner = true; }
  void launch(int thread, Launch start) override { runner.launch(thread, start); }
  [[noreturn]] void fail(std::string_view property, std::string_view message) override;
  [[noreturn]] void hit_limit(std::string_view limit) override;
  [[noreturn]] void refuse(std::string_view message) override;

  /// The program is about to be told the thread's number, which this returns.
  int reveal(int thread);

  /// Whether the memory model has kept too little for what the program has since been seen to do.
  bool has_new_habits() const {
    return rc11 != nullptr ? rc11->has_learned() : may_be_weak_ && findings.weaker_orders;
  }

  Session session{*this};
  Findings& findings;
  MachineOptions options;
  bool nameless;  ///< As in Program, as is the next.
  bool nameless_users;
  Fibers& fibers = Arena::instance().fibers;
  Schedule schedule{*this, options.spurious_wakeups};
  Merger merger{memory, findings, options.conflicts, options.counts_commute, options.renames};
  Runner runner{*this, fibers};
  Stepper stepper{*this, schedule, merger, runner};
  Ending ending{findings, schedule, merger, fibers};
  Handles handles{memory, findings};
  Suspects own_suspects;
  std::optional<Accesses> accesses;  ///< For a native program.
  std::uint64_t calls = 0;           ///< That a native program has made.

  std::vector<std::span<const std::byte>> freed;  ///< See Machine::freed.

  // See Machine::resume_without.
  ThreadSet absent = 0;
  std::vector<const Cell*> destroyed;  ///< While any thread has been absent.

 private:
  void narrate(const Operation& operation);

  bool may_be_weak_;
};

}  // namespace poolproof::checker::detail
