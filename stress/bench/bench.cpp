#include "bench/bench.hpp"

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <iterator>
#include <sstream>
#include <utility>

#include "bench/workload.hpp"
#include "report/output.hpp"
#include "support/process.hpp"
#include "support/table.hpp"

namespace poolproof::bench {
namespace {

struct Trial {
  Workload workload;
  std::vector<Samples> samples;  ///< One list for each peer, from all rounds.
  int rounds = 0;                ///< That every peer finished.
};

class Progress : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override { return true; }
  void ReportRuns(const std::vector<Run>& runs) override {
    line_.show(runs.front().run_name.function_name);
  }

 private:
  ProgressLine line_;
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

/// In each round, every peer runs every trial once, so that a change in the machine's load falls on
/// all alike. It stops early when the budget is spent.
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

/// The sample with `fraction` of the others below it. There must be one.
double quantile(Samples samples, double fraction) {
  std::ranges::sort(samples);
  const double place = fraction * static_cast<double>(samples.size() - 1);
  return samples.at(static_cast<std::size_t>(std::lround(place)));
}

/// One row of the table: a quantile of a trial's samples.
struct Figure {
  std::string name;
  std::string unit;
  const Trial* trial;
  double scale = 1;
  double fraction = 0.5;
};

/// The JDK's pool, in one JVM that answers a line for each workload and lasts as long as the
/// peer. See JdkPeer.java. Throws BadInput if there is no JDK.
Peer start_jdk() {
  // A heap that never has to grow or be paged in.
  const std::vector<std::string> command{"java", "-Xms1g", "-XX:+AlwaysPreTouch",
                                         shared_file("JdkPeer.java")};
  const auto java = std::make_shared<Process>(
      command, "the jdk peer needs a JDK's java on the PATH; or choose peers with --peer");

  pid_t process = 0;
  std::istringstream(java->read_line().value_or("")) >> process;

  const auto measure = [java](const Workload& workload) {
    java->write_line(fmt::format("{} {} {} {} {}", static_cast<int>(workload.kind),
                                 workload.producers, workload.workers, workload.tasks,
                                 workload.microseconds));
    std::istringstream words(java->read_line().value_or(""));
    Samples samples(std::istream_iterator<double>(words), {});
    if (samples.empty()) throw BadInput("java gave no figure; the jdk peer needs JDK 17 or later");
    return samples;
  };
  return {"jdk", measure, process};
}

std::vector<Peer> peers_of(const Settings& settings) {
  const auto wanted = [&](const char* name) {
    return std::ranges::count(settings.peers, name) > 0;
  };
  std::vector<Peer> peers{{"poolproof", measure_poolproof}};
  if (wanted("jdk")) peers.push_back(start_jdk());
  if (wanted("asio")) peers.push_back({"asio", measure_asio});
  if (wanted("tbb")) peers.push_back({"tbb", measure_tbb});
#ifdef POOLPROOF_TASKFLOW
  if (wanted("taskflow")) peers.push_back({"taskflow", measure_taskflow});
#endif
  return peers;
}

class Benchmark {
 public:
  Benchmark(const Settings& settings, const Budget& budget)
      : settings_(settings), budget_(budget), peers_(peers_of(settings)) {
    outcome_.report.program = "pool-stress";
    Row& heading = rows_.emplace_back(Row{"figure", "unit"});
    for (const Peer& peer : peers_) heading.push_back(peer.name);
    heading.emplace_back("lead");
  }

  Outcome run() && {
    // These come first, while no peer has threads of its own or memory to reuse.
    measure_idling();
    measure_retirements();
    compare_memory();
    for (const Machine machine : {Machine::idle, Machine::loaded, Machine::one_cpu}) {
      compare(machine);
    }
    measure_scaling();
    outcome_.tables = text_table(rows_) + '\n' + sentences_ + '\n';
    return std::move(outcome_);
  }

 private:
  void compare_memory() {
    Trial memory{{Kind::memory, 1, 1, settings_.tasks}};
    run_rounds({&memory}, peers_, 1, budget_);
    add({"memory-per-task", "bytes", &memory});
  }

  /// The figures of an idle machine have no prefix.
  void compare(Machine machine) {
    const std::string name(machine_names.at(static_cast<std::size_t>(machine)));
    if (std::ranges::count(settings_.machines, name) == 0) return;
    const std::string prefix = machine == Machine::idle ? "" : name + '-';
    const std::int64_t tasks = settings_.tasks;
    std::array<Trial, 4> throughput{{{{Kind::throughput, 1, 1, tasks}},
                                     {{Kind::throughput, 1, 2, tasks}},
                                     {{Kind::throughput, 2, 2, tasks}},
                                     {{Kind::throughput, 4, 8, tasks}}}};
    Trial nested{{Kind::nested, 1, 2, tasks}};
    Trial brief{{Kind::throughput, 1, 2, tasks / 10, 1}};
    Trial longer{{Kind::throughput, 1, 2, tasks / 100, 10}};
    // Under load, a pool that yields can take milliseconds over each.
    Trial round_trip{{Kind::round_trip, 1, 2, tasks / (machine == Machine::loaded ? 1000 : 100)}};
    Trial latency{{Kind::latency, 1, 2, std::min<std::int64_t>(tasks / 100, 200)}};
    std::vector<Trial*> trials{&round_trip, &latency, &nested, &brief, &longer};
    for (Trial& trial : throughput) trials.push_back(&trial);

    if (!std::exchange(is_warm_, true)) {
      run_rounds(trials, peers_, 1, budget_);
      for (Trial* trial : trials) *trial = {trial->workload};
    }
    std::vector<pid_t> processes;
    std::ranges::transform(peers_, std::back_inserter(processes), &Peer::process);
    const Condition condition(machine, processes);
    run_rounds(trials, peers_, settings_.rounds, budget_);

    for (const Trial& trial : throughput) {
      const Workload& shape = trial.workload;
      add({fmt::format("{}throughput-{}x{}", prefix, shape.producers, shape.workers), "M tasks/s",
           &trial, 1e-6});
    }
    add({prefix + "nested", "M tasks/s", &nested, 1e-6});
    add({prefix + "tasks-1us", "k tasks/s", &brief, 1e-3});
    add({prefix + "tasks-10us", "k tasks/s", &longer, 1e-3});
    add({prefix + "round-trips", "k/s", &round_trip, 1e-3});
    add({prefix + "latency-median", "us", &latency, 1e-3});
    add({prefix + "latency-p99", "us", &latency, 1e-3, 0.99});
    if (throughput.back().rounds > 0) add_ratios(name, prefix, throughput);
  }

  void add(const Figure& figure) {
    const Trial& trial = *figure.trial;
    report::Result& result = add_result(figure.name, trial.rounds > 0);
    if (trial.rounds == 0) return;
    result.coverage = counted(static_cast<std::uint64_t>(trial.rounds), "round");
    result.extra["unit"] = figure.unit;
    Row& row = rows_.emplace_back(Row{figure.name, figure.unit});
    std::vector<double> values;
    for (std::size_t peer = 0; peer < peers_.size(); ++peer) {
      const auto at = [&](double part) {
        return quantile(trial.samples[peer], part) * figure.scale;
      };
      result.extra[peers_[peer].name] = values.emplace_back(at(figure.fraction));
      const int decimals = values.back() < 100 ? 1 : 0;
      row.push_back(fmt::format("{:.{}f}", values.back(), decimals));
      if (trial.workload.kind != Kind::latency && trial.rounds > 1) {
        row.back() += fmt::format(" ({:.{}f}-{:.{}f})", at(0), decimals, at(1), decimals);
      }
    }
    const bool is_cost =
        trial.workload.kind == Kind::latency || trial.workload.kind == Kind::memory;
    const auto [least, most] = std::minmax_element(values.begin() + 1, values.end());
    if (values[0] <= 0) return;  // So few tasks can fit in memory that was already resident.
    const double lead = is_cost ? *least / values[0] : values[0] / *most;
    result.extra["lead"] = lead;
    row.push_back(fmt::format("{:.2f}", lead));
  }

  void add_ratios(const std::string& machine, const std::string& prefix,
                  const std::array<Trial, 4>& throughput) {
    std::vector<std::string> ratios;
    for (std::size_t peer = 1; peer < peers_.size(); ++peer) {
      double product = 1;
      for (const Trial& trial : throughput) {
        product *= quantile(trial.samples[0], 0.5) / quantile(trial.samples[peer], 0.5);
      }
      const double mean = std::pow(product, 1.0 / static_cast<double>(throughput.size()));
      outcome_.report.extra[prefix + "throughput_over_" + peers_[peer].name] = mean;
      ratios.push_back(fmt::format("{:.2f} x {}", mean, peers_[peer].name));
    }
    sentences_ +=
        fmt::format("Throughput, as a geometric mean, {}: {}.\n", machine, fmt::join(ratios, ", "));
  }

  void measure_idling() {
    report::Result& result = add_result("idle", !budget_.spent());
    if (!result.complete) return;
    const double used = idle_processor_time();
    result.extra["processor_microseconds"] = used;
    sentences_ +=
        fmt::format("With 8 idle workers, the process ran for {:.0f} us in 0.5 s.\n", used);
  }

  void measure_retirements() {
    const Growth growth = growth_over(settings_.retirements, [this] { return budget_.spent(); });
    add_result("retirements", growth.retirements == settings_.retirements).extra = {
        {"retirements", growth.retirements},
        {"resident_bytes", growth.resident_bytes},
        {"mappings", growth.mappings},
        {"threads", growth.threads}};
    sentences_ += fmt::format("After {}: {:+.0f} KiB resident, {:+} mappings, {:+} threads.\n",
                              counted(static_cast<std::uint64_t>(growth.retirements), "retirement"),
                              growth.resident_bytes / 1024, growth.mappings, growth.threads);
  }

  void measure_scaling() {
    Trial few{{Kind::throughput, 2, 2, settings_.tasks}};
    Trial many{{Kind::throughput, 2, 2, 10 * settings_.tasks}};
    run_rounds({&few, &many}, {peers_.front()}, std::min(settings_.rounds, 3), budget_);
    report::Result& result = add_result("scaling", many.rounds > 0);
    if (!result.complete) return;
    const double ratio = 10 * quantile(few.samples[0], 0.5) / quantile(many.samples[0], 0.5);
    result.extra["time_for_ten_times_the_tasks"] = ratio;
    sentences_ += fmt::format("Ten times the tasks took {:.1f} times as long.\n", ratio);
  }

  report::Result& add_result(const std::string& name, bool measured) {
    report::Result result{.subject = name, .variant = "jdk-hardened", .complete = measured};
    if (measured) {
      result.verdict = report::Verdict::sampled;
      result.status = report::Status::expected;
    } else {
      result.note = fmt::format("stopped by {}", Budget::cause());
    }
    return outcome_.report.results.emplace_back(std::move(result));
  }

  const Settings& settings_;
  const Budget& budget_;
  const std::vector<Peer> peers_;
  bool is_warm_ = false;
  std::vector<Row> rows_;
  std::string sentences_;
  Outcome outcome_;
};

}  // namespace

Outcome run(const Settings& settings, const Budget& budget) {
  return Benchmark(settings, budget).run();
}

}  // namespace poolproof::bench
