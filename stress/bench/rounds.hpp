// Runs workloads on peers in turn, so that a change in the machine's load falls on all alike.
#pragma once

#include <vector>

#include "bench/workload.hpp"
#include "support/budget.hpp"

namespace poolproof::bench {

struct Trial {
  Workload workload;
  std::vector<Samples> samples;  ///< One list for each peer, from all rounds.
  int rounds = 0;                ///< That every peer finished.
};

/// In each round, every peer runs every trial once. It stops early when the budget is spent.
void run_rounds(const std::vector<Trial*>& trials, const std::vector<Peer>& peers, int rounds,
                const Budget& budget);

/// The sample with `fraction` of the others below it. There must be one.
double quantile(Samples samples, double fraction);

}  // namespace poolproof::bench
