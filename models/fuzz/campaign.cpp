// A child answers with a report, whose results carry whole trace files in place of their paths.
#include "fuzz/campaign.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ctime>
#include <utility>

#include "fuzz/settler.hpp"
#include "pool/scenario/files.hpp"
#include "pool/scenario/format.hpp"
#include "report/formats.hpp"
#include "report/output.hpp"
#include "report/trace_file.hpp"
#include "support/table.hpp"

namespace poolproof::fuzz {
namespace {

constexpr std::uint64_t trials_per_process_and_round = 16;
constexpr std::string_view trouble_label = "inconclusive";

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
      settler_.settle(left && 2 * *left < budget_.seconds_used() ? Which::all : Which::urgent);
    }
    settler_.settle(Which::all);
    return trials_run_;
  }

 private:
  Tally& tally_of(const Trial& trial, const NamedVariant& variant) {
    return *std::ranges::find_if(campaign_.tallies, [&](const Tally& tally) {
      return tally.subject == trial.subject && tally.variant.name == variant.name;
    });
  }

  void run_round(const std::vector<Trial>& trials) {
    std::vector<JobEnd> ends(trials.size());
    const auto show = [&](std::size_t ended, std::uint64_t executions) {
      progress_.show(progress_of(campaign_, counted(trials_run_ + ended, "trial"), executions));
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

  [[nodiscard]] bool has_enough() const {
    const auto has_any = [](const Tally& tally) { return !tally.findings.empty(); };
    const auto has_all = [&](const Tally& tally) {
      return std::ranges::all_of(campaign_.until, std::bind_front(&Tally::has_found, &tally));
    };
    return (campaign_.stop_at_first && std::ranges::any_of(campaign_.tallies, has_any)) ||
           (!campaign_.until.empty() && std::ranges::all_of(campaign_.tallies, has_all));
  }

  Campaign& campaign_;
  const Budget& budget_;
  report::Report& report_;
  const scenario::Expectations known_ = scenario::known_violations();
  ProgressLine progress_;
  Settler settler_{campaign_, budget_, report_, progress_};
  std::uint64_t trials_run_ = 0;
  double cpu_seconds_ = 0;
};

}  // namespace

std::string progress_of(const Campaign& campaign, std::string_view doing,
                        std::uint64_t more_executions) {
  std::uint64_t executions = more_executions;
  std::size_t findings = 0;
  for (const Tally& tally : campaign.tallies) {
    executions += tally.executions;
    findings += tally.findings.size();
  }
  return fmt::format("{}, {}, {}", doing, counted(executions, "execution"),
                     counted(findings, "finding"));
}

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
