#include "conformance/conformance.hpp"

#include "conformance/translator.hpp"
#include "pool/harness/pool_program.hpp"

namespace poolproof::proofs {
namespace {

std::uint64_t digest_of(const Parameters& parameters, const std::vector<Sighting>& sightings) {
  const std::hash<std::string_view> hash;
  std::vector<int> words{parameters.core, parameters.max, parameters.capacity,
                         static_cast<int>(parameters.core_timeout),
                         static_cast<int>(parameters.resizable)};
  for (const Sighting& sighting : sightings) {
    words.push_back(sighting.access ? static_cast<int>(hash(sighting.access->words)) : -1);
    words.push_back(sighting.thread);
    words.push_back(sighting.settled ? 1 : 0);
    for (const auto& reading : sighting.readings) words.push_back(reading ? reading->value : 0);
  }
  const void* const bytes = words.data();
  return hash({static_cast<const char*>(bytes), words.size() * sizeof(int)});
}

}  // namespace

std::optional<std::string> Conformance::check(const scenario::Scenario& scenario,
                                              const Effort& effort, const Budget& budget) {
  const checker::Program program = harness::pool_program(scenario, variant_);
  const scenario::Plan plan(scenario);

  std::optional<std::string> mismatch;
  Translator translator(plan, variant_);
  const checker::Listener listen = [&](const auto& operation) { translator.hear(operation); };
  const auto conclude = [&](const checker::Choices& /*unused*/) {
    if (!mismatch) mismatch = follow(translator.parameters(), translator.sightings());
    translator = Translator(plan, variant_);
  };
  const auto go_on = [&](const checker::Progress& /*unused*/) {
    return !mismatch && !budget.spent();
  };

  std::vector<checker::Choices> searched;
  if (effort.searched > 0) {
    checker::explore(program, {.bound = scenario.bound,
                               .limits = {.executions = effort.searched, .on_progress = go_on},
                               .on_execution = [&](const auto& one) { searched.push_back(one); }});
  }
  for (const checker::Choices& choices : searched) {
    if (!go_on({})) break;
    checker::follow(program, choices, listen);
    conclude(choices);
  }
  for (const auto scheduler : {checker::Scheduler::pct, checker::Scheduler::random}) {
    if (effort.sampled == 0 || !go_on({})) break;
    checker::sample(program, {.scheduler = scheduler,
                              .seed = effort.seed,
                              .runs = (effort.sampled + 1) / 2,
                              .on_execution = conclude,
                              .limits = {.on_progress = go_on},
                              .on_operation = listen});
    translator = Translator(plan, variant_);  // A limit may have cut the last execution short.
  }
  return mismatch;
}

std::optional<std::string> Conformance::follow(const Parameters& parameters,
                                               const std::vector<Sighting>& sightings) {
  ++executions_;
  const std::uint64_t digest = digest_of(parameters, sightings);
  if (followed_.contains(digest)) return std::nullopt;
  std::optional<std::string> mismatch = follower_.follow(parameters, sightings);
  if (!mismatch) followed_.insert(digest);
  return mismatch;
}

}  // namespace poolproof::proofs
