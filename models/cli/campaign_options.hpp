// What `fuzz` and `sweep` have in common.
#pragma once

#include <string>
#include <vector>

#include "cli/options.hpp"
#include "fuzz/campaign.hpp"
#include "pool/scenario/validate.hpp"

namespace poolproof::cli {

struct CampaignFlags {
  Request request;
  std::string out;
  fuzz::CampaignOptions campaign;
  report::CommonOptions common;
};

inline void add_campaign_flags(CLI::App& command, CampaignFlags& flags) {
  add_request_options(command, flags.request);
  command.add_flag("--stop-at-first", flags.campaign.stop_at_first,
                   "End soon after the first finding");
  command.add_flag("--no-shrink", flags.campaign.no_shrink, "Save findings as they were found");
  add_out_option(command, flags.out);
  add_jobs_option(command, flags.campaign.jobs);
  report::add_common_flags(command, flags.common);
}

inline NamedVariant as_named(const Tuned& tuned) {
  return {scenario::variant_named(tuned.name).name, tuned.variant, tuned.hardened};
}

inline std::vector<NamedVariant> variants_asked(const CampaignFlags& flags) {
  std::vector<NamedVariant> variants;
  for (const Tuned& tuned : tune_all(flags.request.variants, flags.request.without)) {
    variants.push_back(as_named(tuned));
  }
  return variants;
}

inline fuzz::CampaignOptions campaign_options(const CampaignFlags& flags) {
  fuzz::CampaignOptions options = flags.campaign;
  options.folder = flags.out;
  for (const Tuned& tuned : tune_all(flags.request.variants, flags.request.without)) {
    options.without = tuned.without;
  }
  return options;
}

}  // namespace poolproof::cli
