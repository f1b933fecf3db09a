#include "bench/rounds.hpp"

#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "report/output.hpp"

namespace poolproof::bench {
namespace {

class Progress : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override { return true; }
  void ReportRuns(const std::vector<Run>& runs) override {
    line_.show(runs.front().run_name.function_name);
  }

 private:
  report::ProgressLine line_;
};

/// Each round starts with another peer, since a run inherits the caches of the one before it.
void run_trial(Trial& trial, const std::vector<Peer>& peers, const Budget& budget) {
  std::vector<Samples> fresh(peers.size());
  for (std::size_t turn = 0; turn < peers.size(); ++turn) {
    const std::size_t peer = (turn + static_cast<std::size_t>(trial.rounds)) % peers.size();
    if (budget.spent()) return;
    fresh[peer] = peers[peer].measure(trial.workload);
  }
  trial.samples.resize(peers.size());
  for (std::size_t peer = 0; peer < peers.size(); ++peer) {
    trial.samples[peer].insert(trial.samples[peer].end(), fresh[peer].begin(), fresh[peer].end());
  }
  ++trial.rounds;
}

}  // namespace

void run_rounds(const std::vector<Trial*>& trials, const std::vector<Peer>& peers, int rounds,
                const Budget& budget) {
  benchmark::ClearRegisteredBenchmarks();
  for (int round = 1; round <= rounds; ++round) {
    for (Trial* trial : trials) {
      const auto body = [&, trial](benchmark::State& state) {
        while (state.KeepRunning()) run_trial(*trial, peers, budget);
      };
      const std::string name = fmt::format("round {} of {}", round, rounds);
      benchmark::RegisterBenchmark(name.c_str(), body)->Iterations(1);
    }
  }
  Progress progress;
  benchmark::RunSpecifiedBenchmarks(&progress, "all");
}

double quantile(Samples samples, double fraction) {
  std::ranges::sort(samples);
  const double place = fraction * static_cast<double>(samples.size() - 1);
  return samples.at(static_cast<std::size_t>(std::lround(place)));
}

}  // namespace poolproof::bench
