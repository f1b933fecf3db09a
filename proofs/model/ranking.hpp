// Why the pool comes to rest: a list of numbers that each step lowers in dictionary order. No list
// falls for ever, so an execution has finitely many steps, if those marked `finite` are so.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "model/claims.hpp"

namespace poolproof::proofs {

/// Of a whole execution, so it has no formula.
struct LivenessAssumption {
  std::string_view brief;
  std::string_view meaning;
};

inline constexpr auto liveness_assumptions = std::to_array<LivenessAssumption>({
    {"scheduling is fair", "A thread that stays able to go on does so. No lock need be fair."},
    {"tasks end",
     "Each task that starts ends, and any number may throw. Hooks, tasks' destructors and stop "
     "callbacks end too."},
    {"a worker can be had",
     "Any number of threads may fail to start, unless that leaves tasks queued with no worker."},
    {"calls stop", "Clients and tasks make finitely many calls of the pool."},
    {"setters and waits settle",
     "The setters, prestart, renewal, stats, the destructor and clients' waits take finitely many "
     "steps, and leave core at most max. A thread that is due for renewal is renewed in the end."},
    {"retries have causes",
     "A compare-and-set fails only if ctl was written, and discard-oldest gives up on an empty "
     "queue. Conformance checks this."},
    {"wake-ups have causes",
     "Any number of time-outs may fire, or none, but only on an empty queue, and an interrupt "
     "wakes its worker once. Conformance checks this."},
});

struct Level {
  std::string name;
  std::string meaning;
  Expr value;
};

/// The steps that have to lower the rank.
std::vector<const Step*> ranked_steps(const Table& table);

/// The ranking is of what follows the last change of a size. From then on the code tests its sizes
/// as a pool does that is not resizable, but in a state that other sizes have led to.
Expr sizes_settled();
bool survives_resizing(const Lemma& lemma);

/// The levels that break the table's loops, first to last. None is trusted: the solver checks.
std::vector<Level> levels_of(const Table& table);

/// The level below those: a weight for each location, such that each of these steps lowers the sum.
/// If the steps form a loop there are no such weights, and the solver refutes what this returns.
Level distance(const Table& table, const std::vector<const Step*>& steps);

}  // namespace poolproof::proofs
