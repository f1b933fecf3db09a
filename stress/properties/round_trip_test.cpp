// Printing and then parsing gives back the same scenario, or the same trace.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <string>
#include <vector>

#include "pool/invent/invent.hpp"
#include "pool/scenario/format.hpp"
#include "pool/scenario/property.hpp"
#include "pool/scenario/validate.hpp"
#include "report/trace_file.hpp"

namespace poolproof::properties {
namespace {

/// Of the pieces that TOML and JSON must quote or encode.
std::string awkward_word() {
  const auto piece = rc::gen::element<std::string>("a", "\"", "'", "\\", "#", "]", ".", "=", "é",
                                                   "任", "🧵", "\\u0041");
  std::string word;
  for (const auto& next :
       *rc::gen::resize(6, rc::gen::container<std::vector<std::string>>(piece))) {
    word += next;
  }
  return word;
}

std::string awkward_text() {
  return awkward_word() + *rc::gen::element<std::string>("", " ", "\n", "\t", "\x01") +
         awkward_word();
}

RC_GTEST_PROP(RoundTrip, Scenario, (std::uint64_t seed)) {
  scenario::Scenario made = fuzz::invent(seed, 0);
  const std::string suffix = awkward_word();
  const auto rename = [&](std::vector<scenario::Step>& steps) {
    for (scenario::Step& step : steps) step.name += step.name.empty() ? "" : suffix;
  };
  rename(made.setup);
  for (auto* scripts : {&made.tasks, &made.threads}) {
    for (scenario::Script& script : *scripts) {
      script.name += suffix;
      rename(script.steps);
    }
  }
  made.description = awkward_text();
  made.bound = *rc::gen::element<std::optional<int>>(std::nullopt, 0, 2, scenario::limit::bound);
  made.setup.push_back({scenario::Verb::assert_stat, "", *rc::gen::inRange(0, 9),
                        static_cast<scenario::Stat>(*rc::gen::inRange(0, 7))});
  for (const NamedVariant& named : scenario::variants_of(made)) {
    if (*rc::gen::arbitrary<bool>()) continue;
    made.variants.emplace_back(named.name);
    made.expect[made.variants.back()].emplace(*rc::gen::elementOf(scenario::property::all));
  }
  const std::string text = scenario::to_toml(made);
  RC_LOG(text);
  RC_ASSERT(scenario::parse(text) == made);
}

RC_GTEST_PROP(RoundTrip, Trace, (const checker::Choices& choices, int preemptions)) {
  report::TraceFile made{awkward_text(),
                         awkward_text(),
                         awkward_text(),
                         {awkward_text()},
                         {awkward_text(), awkward_text(), preemptions, choices}};
  for (int left = *rc::gen::inRange(0, 5); left > 0; --left) {
    made.trace.events.push_back({awkward_text(),
                                 awkward_text(),
                                 awkward_text(),
                                 *rc::gen::arbitrary<int>(),
                                 static_cast<checker::Phase>(*rc::gen::inRange(0, 3)),
                                 *rc::gen::arbitrary<bool>(),
                                 *rc::gen::arbitrary<bool>(),
                                 {{awkward_text(), awkward_text()}}});
    made.sources[awkward_text()] = awkward_text();
  }
  const std::string text = report::to_json(made);
  RC_LOG(text);
  RC_ASSERT(report::parse_trace(text) == made);
}

}  // namespace
}  // namespace poolproof::properties
