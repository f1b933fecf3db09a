// Random walks before a long pass. A depth-first pass may come to a conflict only near its end, and
// must then be repeated. These come to most of them soon. They cover nothing, and report nothing.
#include <random>
#include <vector>

#include "engine/search/pass.hpp"

namespace poolproof::checker::detail {

void scout(Search& search, const PassPlan& plan, std::uint64_t moves) {
  constexpr int longest_walk = 500;
  search.conflicts.begin_pass(plan.merging);
  Findings ignored = search.findings;
  Machine machine(search.program, ignored, search.machine_options(plan.bound));
  if (machine.ended()) return;
  const Machine::Snapshot start = machine.save();
  std::mt19937 random(search.budget.moves);
  std::vector<Move> possible;
  for (std::uint64_t made = 0; made < moves && search.budget.has_time();) {
    machine.restore(start);
    for (int length = 0; length < longest_walk && !machine.ended(); ++length, ++made) {
      possible.clear();
      machine.list_moves(possible);
      // The first move goes on with the running thread, if that can. Long runs reach further.
      machine.take(possible[random() % 2 == 0 ? 0 : random() % possible.size()]);
    }
  }
}

}  // namespace poolproof::checker::detail
