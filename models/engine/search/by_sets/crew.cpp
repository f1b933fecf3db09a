#include "engine/search/by_sets/crew.hpp"

#include <algorithm>
#include <thread>

#include "engine/state/address_space.hpp"

namespace poolproof::checker::detail {
namespace {

// A helper must not unwind into the caller's code, of which it has only a copy.
bool runs_into_trouble(Errands& errands, RuleMaker& maker, const std::function<bool()>& may_go_on) {
  try {
    while (may_go_on()) {
      if (!errands.run_one(maker)) std::this_thread::yield();
    }
    return maker.has_trouble();
  } catch (const std::exception&) {
    return true;
  }
}

}  // namespace

void Crew::hire(Depots& depots, Errands& errands, RuleMaker& maker,
                const std::function<bool()>& may_go_on) {
  const std::size_t bytes =
      std::min(search.budget.limits().memory_bytes / 2, address_space_left() / 10);
  for (Depot* depot : depots.all()) depot->share(bytes);
  // One process may be given a core with a thread that only another has started.
  for (int thread = 0; thread < max_threads; ++thread) Arena::instance().fibers.create(thread);
  errands.open();
  team.emplace(search.jobs(), search.budget);
  for (int job = 1; job < search.jobs(); ++job) {
    if (team->try_fork() != Team::Fork::child) continue;
    for (Depot* depot : depots.all()) depot->drop_batch();
    const bool has_trouble = runs_into_trouble(errands, maker, may_go_on);
    team->stop();
    team->resign([&] {
      Report report{maker.findings(), search.conflicts.lessons(), search.budget.exhausted};
      // The search by single states will meet it for itself.
      if (has_trouble) report.findings.note_limit("a helper's trouble");
      return report;
    });
  }
}

bool Crew::dismiss(Findings& findings) {
  if (!team) return false;
  team->stop();
  team->gather([&](const Report& report) {
    findings.absorb(report.findings);
    search.conflicts.absorb(report.lessons);
    search.budget.stop(report.exhausted);
  });
  return !findings.limit.empty();
}

}  // namespace poolproof::checker::detail
