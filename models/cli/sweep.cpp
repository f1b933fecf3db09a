// pool-check sweep
#include "pool/invent/sweep.hpp"

#include <fmt/core.h>

#include <memory>

#include "cli/commands.hpp"
#include "cli/options.hpp"
#include "report/expectation.hpp"
#include "support/table.hpp"

namespace poolproof::cli {
namespace {

constexpr const char* sweep_examples = R"(Examples:
  pool-check sweep                           All of up to 2 client steps, on every variant
  pool-check sweep --steps 3 --variant jdk-hardened,tomcat-hardened
  pool-check sweep --steps 4 --shard 1/8 --time-limit 3600 --json 1.json

The steps are `execute` of a task that returns, holds or throws, `shutdown`, `shutdown-now`,
`set-core` and `set-max`. The pools have core/max 0/1, 1/1, 1/2 and 2/2, a queue that is unbounded
or holds 1, and start idle or with one task held. A finding that the catalogue expects of a faithful
variant is known, and leaves the exit status 0.)";

struct SweepOptions : Request {
  fuzz::Campaign campaign;
  int steps = 2;
  std::optional<std::optional<int>> bound;
  checker::SearchOptions search;
  std::optional<report::Shard> shard;
};

report::Result share_covered(const fuzz::Tally& tally, std::uint64_t scenarios,
                             std::optional<int> bound) {
  const bool complete = tally.covered == scenarios;
  report::Result result{
      .verdict = complete ? report::Verdict::holds : report::Verdict::inconclusive,
      .bound = bound,
      .complete = complete,
      .coverage = counted(scenarios, "scenario") + ", " + report::bound_text(bound),
      .extra = {{"scenarios", scenarios}, {"scenarios_covered", tally.covered}}};
  if (!complete) {
    const std::uint64_t permille = tally.covered * 1000 / scenarios;  // Never rounded up to all.
    result.note = fmt::format("covered {} ({}.{}%)", counted(tally.covered, "scenario"),
                              permille / 10, permille % 10);
  }
  return result;
}

report::Status run_sweep(const SweepOptions& options) {
  const Budget budget(options.time_limit);
  const std::vector<scenario::Tuned> variants = options.tuned();
  const fuzz::Sweep sweep(options.steps);
  const report::Shard shard = options.shard.value_or(report::Shard{});
  fuzz::Effort effort{options.search};
  const auto bound = effort.search->bound = options.bound.value_or(options.search.bound);

  std::string subject = fmt::format("sweep-{}", options.steps);
  std::string plan = subject + report::bound_text(bound);
  if (options.shard) subject += fmt::format("-shard-{}", shard.index);
  fuzz::Campaign campaign = options.campaign;
  for (const scenario::Tuned& variant : variants) {
    campaign.tallies.push_back({subject, variant});
    plan += report::variant_label(variant.name, variant.without);
  }
  report::prepare(options.outputs, scenario::input_files({}), fuzz::possible_files(campaign));
  report::Report report{.program = "pool-check", .shard = options.shard};
  if (report.shard) report.shard->plan = report::plan_digest(plan);

  const std::uint64_t scenarios = (sweep.size() + shard.count - shard.index) / shard.count;
  const auto source = [&](std::uint64_t number) {
    return fuzz::Trial{subject, sweep.at(number * shard.count + shard.index - 1), variants, effort};
  };
  fuzz::run_trials(campaign, scenarios, source, budget, report);
  for (const fuzz::Tally& tally : campaign.tallies) {
    if (scenarios > 0) fuzz::add_results(tally, share_covered(tally, scenarios, bound), report);
  }
  return report::publish(report, options.outputs, fuzz::surprises(report));
}

}  // namespace

report::Action define_sweep(CLI::App& command) {
  const auto options = std::make_shared<SweepOptions>();
  report::add_value(command, "--steps", "N", options->steps,
                    "The most client steps in all (default: 2)")
      ->check(report::within(1, fuzz::Sweep::most_steps));
  add_bound_option(command, options->bound, "Preemptions (default: 2)");
  add_campaign_flags(command, *options, options->campaign);
  command.remove_option(command.get_option("scenarios"));
  add_memory_option(command, options->search.limits.memory_bytes);
  add_shard_option(command, options->shard);
  command.footer(sweep_examples);
  return [options] { return run_sweep(*options); };
}

}  // namespace poolproof::cli
