// A child answers with a report, whose results carry whole trace files in place of their paths.
#include "fuzz/campaign.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ctime>
#include <iostream>
#include <utility>

#include "pool/scenario/files.hpp"
#include "pool/scenario/format.hpp"
#include "report/formats.hpp"
#include "report/output.hpp"
#include "report/trace_file.hpp"
#include "support/table.hpp"

namespace poolproof::fuzz {
namespace {

constexpr std::uint64_t trials_per_process_and_round = 16;
constexpr double patience_seconds = 20;
constexpr std::string_view trouble_label = "inconclusive";

std::string packed(const Witness& witness) {
  return report::to_json(
      report::TraceFile{.scenario = scenario::to_toml(witness.scenario), .trace = witness.trace});
}

Witness unpacked(const std::string& text) {
  report::TraceFile file = report::parse_trace(text);
  return {scenario::parse(file.scenario), std::move(file.trace)};
}

class Runner {
 public:
  Runner(Campaign& campaign, const Budget& budget, report::Report& report)
      : campaign_(campaign), budget_(budget), report_(report) {}

  std::uint64_t run(std::uint64_t count, const std::function<Trial(std::uint64_t)>& source) {
    const std::uint64_t round = trials_per_process_and_round * campaign_.jobs;
    for (std::uint64_t next = 0; next < count && !budget_.spent() && !has_enough();) {
      std::vector<Trial> trials;
      while (next < count && trials.size() < round) {
        Trial& trial = trials.emplace_back(source(next++));
        std::erase_if(trial.variants, [&](const NamedVariant& named) {
          return scenario::lacks(named.variant, trial.scenario).has_value();
        });
      }
      run_round(trials);
      // News of a hardened variant is shrunk at once. The rest waits for the last third of the
      // time.
      const auto left = budget_.seconds_left();
      settle(left && 2 * *left < budget_.seconds_used() ? Which::all : Which::urgent);
    }
    settle(Which::all);
    return trials_run_;
  }

 private:
  enum class Which : std::uint8_t { urgent, all };

  Tally& tally_of(const Trial& trial, const NamedVariant& variant) {
    return *std::ranges::find_if(campaign_.tallies, [&](const Tally& tally) {
      return tally.subject == trial.subject && tally.variant.name == variant.name;
    });
  }

  void run_round(const std::vector<Trial>& trials) {
    std::vector<JobEnd> ends(trials.size());
    const auto show = [&](std::size_t ended, std::uint64_t executions) {
      show_progress(counted(trials_run_ + ended, "trial"), executions);
    };
    run_jobs({.count = trials.size(),
              .at_once = campaign_.jobs,
              .run = [&](std::size_t i, WorkCounter& work) { return run_trial(trials[i], work); },
              .on_end = [&](std::size_t i, const JobEnd& end) { ends[i] = end; },
              .on_progress = show,
              .grace_seconds = patience_seconds},
             budget_);
    for (std::size_t i = 0; i < trials.size(); ++i) record(trials[i], ends[i]);
  }

  /// Runs in a child process.
  std::string run_trial(const Trial& trial, WorkCounter& executions) {
    report::Report answer;
    for (const NamedVariant& variant : trial.variants) {
      report::Result& part = answer.results.emplace_back();
      try {
        const Tally& tally = tally_of(trial, variant);
        const auto search =
            probe(trial.scenario, variant.variant, trial.effort, budget_, tally.engine);
        part = {.complete = search.complete,
                .executions = search.executions,
                .seconds = search.seconds,
                .note = search.limit,
                .extra = {{"states", search.states}}};
        executions += search.executions;
        for (const checker::Trace& trace : search.violations) {
          const Witness witness{trial.scenario, trace};
          if (tally.wants(witness)) part.traces.push_back(packed(witness));
        }
      } catch (const checker::BadProgram& error) {
        answer.errors.push_back(fmt::format("{}:{}", trial.file, error.what()));
        part.note = "a setup that cannot be played";
      }
    }
    answer.extra["cpu_seconds"] = static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
    return report::to_json(answer);
  }

  void record(const Trial& trial, const JobEnd& end) {
    if (!end.output && end.failure.starts_with("was not started")) return;
    ++trials_run_;
    if (!end.output) {
      for (const NamedVariant& variant : trial.variants) {
        record_trouble(trial, variant, "a trial " + end.failure);
      }
      return;
    }
    const report::Report answer = report::parse_report(*end.output);
    cpu_seconds_ += std::get<double>(answer.extra.at("cpu_seconds"));
    for (const std::string& error : answer.errors) report_.add_error(error);
    for (std::size_t i = 0; i < trial.variants.size(); ++i) {
      record(trial, trial.variants[i], answer.results.at(i));
    }
  }

  void record(const Trial& trial, const NamedVariant& variant, const report::Result& part) {
    Tally& tally = tally_of(trial, variant);
    tally.trials += part.executions > 0 ? 1 : 0;
    tally.covered += part.complete ? 1 : 0;
    tally.executions += part.executions;
    if (part.executions > 0) tally.states += std::get<std::uint64_t>(part.extra.at("states"));
    tally.seconds += part.seconds;
    if (!part.note.empty()) record_trouble(trial, variant, "a trial was stopped by " + part.note);
    for (const std::string& text : part.traces) {
      Witness witness = unpacked(text);
      if (!tally.wants(witness)) continue;
      auto finding = std::ranges::find(tally.findings, witness.trace.property, &Finding::property);
      if (finding == tally.findings.end()) {
        const auto& expectations = trial.file.empty() ? known_ : trial.scenario.expect;
        finding = tally.findings.insert(
            finding,
            {.known = scenario::expected_of(variant, expectations).contains(witness.trace.property),
             .trial = trials_run_,
             .cpu_seconds = cpu_seconds_});
      }
      finding->witness = as_found(std::move(witness), variant);
    }
  }

  void record_trouble(const Trial& trial, const NamedVariant& variant, const std::string& what) {
    Tally& tally = tally_of(trial, variant);
    if (!tally.trouble.empty()) return;
    tally.trouble = what;
    if (!trial.file.empty()) return;
    try {
      const auto path = scenario_path(tally, trouble_label, campaign_.folder);
      write_file(path, scenario::to_toml(trial.scenario));
      tally.trouble += ": " + printable(path.string());
    } catch (const BadInput& error) {
      report_.add_error(error.what());
    }
  }

  void settle(Which which) {
    std::vector<std::pair<Finding*, const Tally*>> waiting;
    for (Tally& tally : campaign_.tallies) {
      for (Finding& finding : tally.findings) {
        const bool urgent = tally.variant.hardened && !finding.known;
        if (finding.settled || (which == Which::urgent && !urgent)) continue;
        if (campaign_.no_shrink) {
          settle(finding, tally, {});
        } else {
          waiting.emplace_back(&finding, &tally);
        }
      }
    }
    std::ranges::sort(waiting, {}, [](const auto& job) { return weight_of(job.first->witness); });
    const auto shrink_one = [&](std::size_t i, WorkCounter& /*work*/) {
      // The quickest come first, and each may take up to three even shares of the time left.
      const double share = 3.0 * campaign_.jobs / static_cast<double>(waiting.size() - i);
      const auto left = budget_.seconds_left();
      const Budget slice(left ? std::optional(*left * std::min(share, 1.0)) : std::nullopt);
      const auto [finding, tally] = waiting[i];
      const Witness small = shrink(finding->witness, tally->variant, slice, tally->engine);
      return report::to_json(
          report::Report{.results = {{.complete = !slice.spent(), .traces = {packed(small)}}}});
    };
    const auto on_end = [&](std::size_t i, const JobEnd& end) {
      settle(*waiting[i].first, *waiting[i].second, end);
    };
    const auto show = [&](std::size_t ended, std::uint64_t /*work*/) {
      show_progress(fmt::format("shrunk {} of {}", ended, waiting.size()), 0);
    };
    run_jobs({waiting.size(), campaign_.jobs, shrink_one, on_end, show, patience_seconds}, budget_);
  }

  void settle(Finding& finding, const Tally& tally, const JobEnd& end) {
    finding.settled = true;
    if (end.output) {
      const report::Result answer = report::parse_report(*end.output).results.at(0);
      finding.witness = unpacked(answer.traces.at(0));
      finding.shrunk = answer.complete;
    }
    try {
      save(finding, tally, campaign_.folder);
    } catch (const BadInput& error) {
      return report_.add_unsaved(error);
    }
    if (finding.known) return;
    progress_.clear();
    std::cerr << fmt::format("{} violates {}: {}\n",
                             report::variant_label(tally.variant.name, tally.variant.without),
                             finding.witness.trace.property, printable(finding.scenario_path));
  }

  [[nodiscard]] bool has_enough() const {
    const auto has_any = [](const Tally& tally) { return !tally.findings.empty(); };
    const auto has_all = [&](const Tally& tally) {
      return std::ranges::all_of(campaign_.until, std::bind_front(&Tally::has_found, &tally));
    };
    return (campaign_.stop_at_first && std::ranges::any_of(campaign_.tallies, has_any)) ||
           (!campaign_.until.empty() && std::ranges::all_of(campaign_.tallies, has_all));
  }

  void show_progress(std::string_view doing, std::uint64_t more_executions) {
    std::uint64_t executions = more_executions;
    std::size_t findings = 0;
    for (const Tally& tally : campaign_.tallies) {
      executions += tally.executions;
      findings += tally.findings.size();
    }
    progress_.show(fmt::format("{}, {}, {}", doing, counted(executions, "execution"),
                               counted(findings, "finding")));
  }

  Campaign& campaign_;
  const Budget& budget_;
  report::Report& report_;
  const scenario::Expectations known_ = scenario::known_violations();
  ProgressLine progress_;
  std::uint64_t trials_run_ = 0;
  double cpu_seconds_ = 0;
};

}  // namespace

Paths possible_files(const Campaign& campaign) {
  Paths paths;
  for (const Tally& tally : campaign.tallies) {
    paths.push_back(scenario_path(tally, trouble_label, campaign.folder));
    for (const std::string_view property : report::trace_properties()) {
      const std::filesystem::path saved = scenario_path(tally, property, campaign.folder);
      paths.push_back(saved);
      paths.push_back(report::trace_path(campaign.folder, saved.stem().string(), tally.variant.name,
                                         tally.variant.without, property));
    }
  }
  return paths;
}

std::uint64_t run_trials(Campaign& campaign, std::uint64_t count,
                         const std::function<Trial(std::uint64_t number)>& source,
                         const Budget& budget, report::Report& report) {
  return Runner(campaign, budget, report).run(count, source);
}

}  // namespace poolproof::fuzz
