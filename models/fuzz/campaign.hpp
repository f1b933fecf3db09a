// Runs numbered trials in child processes, keeps the first violation of each property, and shrinks
// and saves it. What it finds does not depend on the number of processes.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <list>
#include <string>
#include <vector>

#include "fuzz/findings.hpp"
#include "fuzz/probe.hpp"
#include "pool/invent/known.hpp"
#include "report/output.hpp"
#include "support/jobs.hpp"

namespace poolproof::fuzz {

struct Trial {
  std::string subject;  ///< Findings are grouped by this, the variant and the property.
  scenario::Scenario scenario;
  std::vector<NamedVariant> variants;  ///< Those that cannot play the scenario are passed over.
  Effort effort;
  std::string file;  ///< Where the scenario is from, or nothing if it was invented.
};

struct CampaignOptions {
  int jobs = 1;
  std::filesystem::path folder;
  std::vector<std::string> without;  ///< The repairs that the trials' variants have switched off.
  bool no_shrink = false;
  bool stop_at_first = false;
  std::vector<std::string> until;  ///< If given, it stops once every tally has all of these.
};

class Campaign {
 public:
  using Source = std::function<Trial(std::uint64_t number)>;

  Campaign(CampaignOptions options, const Budget& budget);

  /// Made on first use. A tally that no trial reaches is reported too.
  Tally& tally_of(const std::string& subject, const NamedVariant& variant);

  /// All that it could save for its tallies.
  [[nodiscard]] Paths possible_files() const;

  /// Runs trials 0 to `count` - 1, or until the budget is spent.
  void run(std::uint64_t count, const Source& source);

  [[nodiscard]] const std::list<Tally>& tallies() const { return tallies_; }
  [[nodiscard]] std::uint64_t trials_run() const { return trials_run_; }
  [[nodiscard]] const std::vector<std::string>& errors() const { return errors_; }

 private:
  void run_round(const std::vector<Trial>& trials);
  std::string run_trial(const Trial& trial, WorkCounter& executions);
  void record(const Trial& trial, const JobEnd& end);
  void record(const Trial& trial, const NamedVariant& variant, const report::Result& part);
  void record_trouble(const Trial& trial, const NamedVariant& variant, const std::string& what);
  void add_error(const std::string& error);

  enum class Which : std::uint8_t { urgent, all };
  void settle(Which which);
  void settle(Finding& finding, const Tally& tally, const JobEnd& end);

  [[nodiscard]] bool has_enough() const;
  void show_progress(std::string_view doing, std::uint64_t more_executions);

  const CampaignOptions options_;
  const Budget& budget_;
  const KnownFindings known_;
  report::ProgressLine progress_;
  std::list<Tally> tallies_;
  std::vector<std::string> errors_;
  std::uint64_t trials_run_ = 0;
  double cpu_seconds_ = 0;
};

}  // namespace poolproof::fuzz
