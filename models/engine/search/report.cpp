#include "engine/search/report.hpp"

#include <bit>
#include <sstream>
#include <tuple>

#include <nlohmann/json.hpp>

namespace poolproof::checker::detail {

using nlohmann::json;

// As the words that its operator== compares, so that no field can be left out.
void to_json(json& out, const SiteKey& key) { out = std::bit_cast<SiteKey::Words>(key); }
void from_json(const json& in, SiteKey& key) {
  key = std::bit_cast<SiteKey>(in.get<SiteKey::Words>());
}

using RecordWords = std::array<std::uint64_t, sizeof(Suspects::Record) / sizeof(std::uint64_t)>;
void to_json(json& out, const Suspects::Record& record) {
  out = std::bit_cast<RecordWords>(record);
}
void from_json(const json& in, Suspects::Record& record) {
  record = std::bit_cast<Suspects::Record>(in.get<RecordWords>());
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Habits::Uses, loaders, storers, modifiers, sequential, weaker)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Habits, traits, atomics)

template <class Any>
auto plain_fields(Any& findings) {
  return std::tie(findings.outcomes, findings.limit, findings.weaker_orders, findings.trusted_owner,
                  findings.hurried_spin, findings.forgot_stores, findings.rationed_stores,
                  findings.has_twins, findings.needs_names, findings.counted_spin, findings.habits);
}

// A violation's choices are enough, because it is replayed before anyone sees it.
void to_json(json& out, const Findings& findings) {
  std::apply([&](const auto&... field) { out = {json::object(), field...}; },
             plain_fields(findings));
  for (const auto& [property, trace] : findings.violations) {
    out[0][property] = {trace.choices, trace.preemptions};
  }
}
void from_json(const json& in, Findings& findings) {
  std::size_t index = 0;
  std::apply([&](auto&... field) { (in[++index].get_to(field), ...); }, plain_fields(findings));
  for (const auto& [property, trace] : in[0].items())
    findings.add(property, "", trace[0], trace[1]);
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Conflicts::Traits, contends, races, lags, waits, relied_on)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Conflicts::Access, object, use, at_home)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Conflicts::Lesson, key, traits, accesses)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Conflicts::Lessons, everything, sites, stale)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Suspects::Records, lowest_shared, users)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Report, findings, lessons, exhausted, refusal, bound_mattered,
                                   suspects)

std::string encode_report(const Report& report) {
  std::string bytes;
  json::to_msgpack(report, bytes);
  return bytes;
}

void decode_reports(const std::string& bytes, const std::function<void(const Report&)>& receive) {
  for (std::istringstream in(bytes); in.peek() != EOF;) {
    receive(json::from_msgpack(in, /*strict=*/false).get<Report>());
  }
}

}  // namespace poolproof::checker::detail
