// Shrinks a campaign's findings in child processes, and saves them.
#pragma once

#include <cstdint>

#include "fuzz/campaign.hpp"
#include "support/jobs.hpp"
#include "support/progress.hpp"

namespace poolproof::fuzz {

/// News of a hardened variant is urgent.
enum class Which : std::uint8_t { urgent, all };

class Settler {
 public:
  Settler(Campaign& campaign, const Budget& budget, report::Report& report, ProgressLine& progress)
      : campaign_(campaign), budget_(budget), report_(report), progress_(progress) {}

  void settle(Which which);

 private:
  void settle(Finding& finding, const Tally& tally, const JobEnd& end);

  Campaign& campaign_;
  const Budget& budget_;
  report::Report& report_;
  ProgressLine& progress_;
};

}  // namespace poolproof::fuzz
