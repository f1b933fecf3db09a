#include "fuzz/settler.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iostream>
#include <utility>

#include "report/formats.hpp"
#include "report/output.hpp"

namespace poolproof::fuzz {

void Settler::settle(Which which) {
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
    progress_.show(
        progress_of(campaign_, fmt::format("shrunk {} of {}", ended, waiting.size()), 0));
  };
  run_jobs({waiting.size(), campaign_.jobs, shrink_one, on_end, show, patience_seconds}, budget_);
}

void Settler::settle(Finding& finding, const Tally& tally, const JobEnd& end) {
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

}  // namespace poolproof::fuzz
