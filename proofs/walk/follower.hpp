// Follows an execution of the code through the table. The table is nondeterministic, so this keeps
// every state that the accesses so far can have led to. When none is left, they are no path.
#pragma once

#include <array>
#include <bitset>
#include <cstddef>
#include <optional>
#include <source_location>
#include <string>
#include <vector>

#include "walk/state.hpp"

namespace poolproof::proofs {

/// A value that the code read or left behind, and that the table's state must have too.
struct Reading {
  Slot slot = 0;
  int value = 0;
};

/// One thing that the code did, in the table's terms.
struct Sighting {
  std::optional<Access> access;  ///< With none, the pool has come to rest.
  int thread = 0;
  int child = 0;  ///< The thread that it started.
  std::array<std::optional<Reading>, 2> readings;
  std::source_location where;

  /// The pool's last sizes, if the thread can read no others any more. It must then take a step
  /// that a pool of those fixed sizes could, which is what the ranking rests on.
  std::optional<Parameters> settled;
};

/// A set of a table's steps, by their place in it.
using StepSet = std::bitset<384>;

struct Coverage {
  StepSet possible;  ///< On some path that matches an execution.
  StepSet certain;   ///< On every path that matches one execution.
};

class Follower {
 public:
  explicit Follower(const Table& table);

  /// Nothing if the sightings are a path from the initial state. Otherwise the first that differs,
  /// what came before it, and what the table allows in its place.
  std::optional<std::string> follow(const Parameters& parameters,
                                    const std::vector<Sighting>& sightings);

  /// Of the executions that were paths.
  [[nodiscard]] const Coverage& coverage() const { return coverage_; }

 private:
  struct Candidate {
    State state;
    Coverage steps;
  };
  using Candidates = std::vector<Candidate>;

  bool advance(const Sighting& sighting);
  void take_unseen(std::size_t thread, Access access);
  void take(const Candidate& from, const Step& step, std::size_t thread, std::size_t child,
            Candidates& into, const std::optional<Parameters>& settled = std::nullopt) const;
  std::size_t stack_of(int thread);
  std::string explain(const std::vector<Sighting>& sightings, std::size_t failing);

  const Table& table_;
  const StepIndex index_;
  Coverage coverage_;
  Candidates candidates_;
  Candidates next_;
  std::array<std::optional<int>, State::most_threads> owners_;  ///< The thread on each stack.
};

}  // namespace poolproof::proofs
