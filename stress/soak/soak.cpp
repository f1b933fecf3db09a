#include "soak/soak.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <future>

#include "pool/scenario/files.hpp"
#include "pool/scenario/property.hpp"
#include "report/output.hpp"
#include "soak/jitter.hpp"
#include "support/table.hpp"

namespace poolproof::soak {
namespace {

using scenario::Case;

/// The mix is a file with no path.
std::vector<Case> cases_of(const Settings& settings, const Budget& budget,
                           std::vector<std::string>& errors) {
  scenario::Selection selection{.files = {{.name = "mix"}}};
  if (!settings.files.empty()) selection = scenario::load_all(settings.files, budget);
  std::vector<scenario::Tuned> variants = scenario::tune(settings.variants);
  if (settings.files.empty() && settings.variants.empty()) {
    std::erase_if(variants, [](const NamedVariant& named) { return !named.hardened; });
  }
  std::vector<Case> cases = scenario::cases_of(selection, variants, scenario::Unlisted::skipped);
  errors = selection.errors;
  return cases;
}

/// One case, in a process of its own. It is never destroyed, since threads may be stuck in it.
class Soak {
 public:
  Soak(const Case& item, const Settings& settings, std::optional<double> seconds)
      : item_(item), settings_(settings), budget_(seconds) {
    if (!item.file.path.empty()) plan_.emplace(item.file.scenario);
  }

  /// This thread is the watchdog. Throws what a round throws.
  void run(WorkCounter& tasks) {
    constexpr std::chrono::milliseconds tick{100};
    ended_ = std::async(std::launch::async, &Soak::run_rounds, this);
    // Ticks are counted, and not time, so that a process that was suspended has not hung.
    std::uint64_t rounds = 0;
    for (std::chrono::duration<double> stuck{}; stuck.count() < settings_.watchdog_seconds;) {
      if (ended_.wait_for(tick) == std::future_status::ready) return ended_.get();
      tasks = log_.tasks.load();
      const std::uint64_t before = std::exchange(rounds, log_.rounds);
      stuck += tick;
      if (rounds != before) stuck = {};
    }
    log_.violate(
        scenario::property::deadlock,
        fmt::format("It has not ended in {} s. {}", settings_.watchdog_seconds, log_.pool_state()));
  }

  [[nodiscard]] report::Result result(const scenario::Expectations& known) const {
    report::Result result{.verdict = report::Verdict::sampled,
                          .status = report::Status::expected,
                          .executions = log_.rounds,
                          .seconds = budget_.seconds_used(),
                          .coverage = counted(log_.tasks, "task"),
                          .extra = {{"tasks", log_.tasks.load()}}};
    if (interrupted() || log_.rounds == 0) {
      result.verdict = report::Verdict::inconclusive;
      result.note = fmt::format("stopped by {}", Budget::cause());
    }
    for (const auto& [property, message] : log_.violations()) {
      result.verdict = report::Verdict::violated;
      result.note = fmt::format("seed {}", settings_.seed);
      result.violated.push_back(property);
      result.details +=
          fmt::format("{} on {}, seed {}: {} is violated.\n  {}\n", printable(item_.file.name),
                      item_.variant.name, settings_.seed, property, message);
      const auto expected = expected_of(item_.variant, plan_ ? item_.file.scenario.expect : known);
      if (!expected.contains(property)) result.status = report::Status::unexpected;
    }
    return result;
  }

 private:
  void run_rounds() {
    constexpr int most_left_blocked = 16;
    Dice seeds(settings_.seed);
    for (int left_blocked = 0; left_blocked < most_left_blocked && !is_done(); ++log_.rounds) {
      const Variant variant = item_.variant.variant;
      if (!plan_) {
        mix_round(variant, seeds.next(), settings_.plant, log_);
      } else if (play_round(*plan_, variant, seeds.next(), log_) == Threads::left_blocked) {
        ++left_blocked;
      }
    }
  }

  [[nodiscard]] bool is_done() const {
    // A scenario may give no task, so its rounds count too.
    const std::uint64_t work = std::max<std::uint64_t>(log_.tasks, log_.rounds);
    return budget_.spent() || (settings_.tasks && work >= *settings_.tasks) ||
           (settings_.rounds && log_.rounds >= *settings_.rounds);
  }

  const Case& item_;
  const Settings& settings_;
  const Budget budget_;
  std::optional<scenario::Plan> plan_;
  Log log_;
  std::future<void> ended_;
};

report::Result failure(const std::string& how, std::uint64_t seed) {
  const std::string note = fmt::format("seed {}; the soak {}", seed, how);
  if (how.starts_with("exited with status 66")) {  // ThreadSanitizer's, after it has reported.
    return {.verdict = report::Verdict::violated,
            .status = report::Status::unexpected,
            .violated = {std::string(scenario::property::data_race)},
            .note = note};
  }
  return {.note = note};
}

}  // namespace

report::Report run(const Settings& settings, const Budget& budget) {
  report::Report report{.program = "pool-stress", .extra = {{"seed", settings.seed}}};
  const std::vector<Case> cases = cases_of(settings, budget, report.errors);
  const scenario::Expectations known = scenario::known_violations();
  const auto soak_one = [&](std::size_t index, WorkCounter& tasks) {
    std::optional<double> share = budget.seconds_left();
    if (share) *share /= static_cast<double>(cases.size() - index);
    Soak& soak = *new Soak(cases[index], settings, share);
    try {
      soak.run(tasks);
    } catch (const BadInput& error) {
      const std::string cause = fmt::format("{}:{}", cases[index].file.path.string(), error.what());
      return report::Report{.results = {{.note = "the setup cannot be played"}}, .errors = {cause}};
    }
    return report::Report{.results = {soak.result(known)}};
  };
  const auto failed = [&](std::size_t /*index*/, const std::string& how) {
    return failure(how, settings.seed);
  };
  // A round that hangs as the time runs out is still the watchdog's to report.
  report::gather({cases.size(), 1, 2 * settings.watchdog_seconds, "task", soak_one, failed}, budget,
                 report);
  for (std::size_t i = 0; i < cases.size(); ++i) {
    report.results[i].subject = cases[i].file.name;
    report.results[i].variant = cases[i].variant.name;
  }
  return report;
}

}  // namespace poolproof::soak
