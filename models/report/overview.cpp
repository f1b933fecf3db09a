#include "report/overview.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include <poolproof/variant.hpp>

#include "pool/findings/table.hpp"
#include "pool/scenario/property.hpp"
#include "support/table.hpp"

namespace poolproof::report {
namespace {

using Results = std::vector<const Result*>;

struct Claim {
  const char* words;
  std::string_view property;
};

constexpr std::array<Claim, 3> central_claims{
    {{"No task is lost", scenario::property::no_lost_task},
     {"The worker count is exact", scenario::property::worker_count},
     {"No race of bug 65454", scenario::property::replacement_worker}}};

/// Results by their kind of evidence. Those of an altered pool are no evidence on its variant.
struct Kinds {
  explicit Kinds(std::span<const Report> reports) {
    for (const Report& report : reports) {
      for (const Result& result : report.results) {
        const auto engine = result.extra.find("engine");
        if (!result.without.empty()) continue;
        if (result.extra.contains("planted")) {
          planted.push_back(&result);
        } else if (report.subject == "property") {
          proofs.push_back(&result);
        } else if (result.extra.contains("clients") && engine != result.extra.end()) {
          (engine->second == Field(std::string("relacy")) ? relacy : native).push_back(&result);
        }
      }
    }
  }

  Results native;
  Results relacy;
  Results planted;
  Results proofs;
};

bool breaks(const Result& result, std::string_view property) {
  return std::ranges::count(result.violated, property) > 0;
}

std::string searched(const Results& results, std::string_view variant, std::string_view property) {
  std::size_t all = 0;
  std::size_t broken = 0;
  std::size_t unfinished = 0;
  for (const Result* result : results) {
    if (result->variant != variant) continue;
    ++all;
    broken += breaks(*result, property) ? 1 : 0;
    unfinished += result->complete ? 0 : 1;
  }
  if (all == 0) return "-";
  if (broken > 0) return fmt::format("FAILS in {}/{}", broken, all);
  return unfinished > 0 ? fmt::format("open in {}/{}", unfinished, all)
                        : fmt::format("holds in {}", all);
}

/// A theorem's assumptions go to the footnotes.
std::string proved(const Results& results, std::string_view variant, std::string_view property,
                   std::vector<std::string>& footnotes) {
  for (const Result* result : results) {
    if (result->variant != variant || result->subject != property) continue;
    if (result->verdict == Verdict::violated) return "FAILS";
    if (result->verdict != Verdict::proved) return "open";
    if (result->note.empty()) return "proved";
    footnotes.push_back(result->note);
    return fmt::format("proved ({})", footnotes.size());
  }
  return "-";
}

std::string bounds_of(const Results& results) {
  std::set<int> bounds;
  std::size_t unbounded = 0;
  for (const Result* result : results) {
    if (result->bound) bounds.insert(*result->bound);
    unbounded += result->bound ? 0 : 1;
  }
  if (bounds.empty()) return "no bound on preemptions";
  const std::string limited = fmt::format("preemptions up to {}", fmt::join(bounds, " or "));
  if (unbounded == 0) return limited;
  return fmt::format("{} of {} with no bound, the rest with {}", unbounded, results.size(),
                     limited);
}

/// The pools are those on which these searches showed it.
std::string defects_of(const Kinds& kinds) {
  std::map<std::string, std::set<std::string>> variants;
  for (const Results* results : {&kinds.native, &kinds.relacy}) {
    for (const Result* result : *results) {
      for (const std::string& id : findings_in(*result)) variants[id].insert(result->variant);
    }
  }
  std::vector<Row> rows;
  for (const findings::Finding& finding : findings::all()) {
    const std::set<std::string>& shown = variants[std::string(finding.id)];
    if (shown.empty()) continue;
    std::vector<std::string_view> pools;
    if (shown.contains("jdk")) pools.emplace_back("JDK");
    if (shown.contains("tomcat")) pools.emplace_back("Tomcat");
    if (!shown.contains("tomcat") && shown.contains("tomcat-pre-65454"))
      pools.emplace_back("old Tomcat");
    rows.push_back({fmt::format("  {}", finding.id), fmt::format("{}", fmt::join(pools, ", ")),
                    std::string(finding.effect)});
  }
  return fmt::format(
      "These searches showed {} of the {} known defects in our ports of Java's pools.\n{}",
      rows.size(), findings::all().size(), rows.empty() ? "" : text_table(rows));
}

}  // namespace

ClaimTable claim_table(std::span<const Report> reports) {
  const Kinds kinds(reports);
  std::vector<Row> rows{{""}};
  std::vector<std::string_view> properties(1);
  for (const NamedVariant& named : named_variants) rows[0].emplace_back(named.name);
  std::vector<std::string> footnotes;
  for (const Claim& claim : central_claims) {
    Row native{"  our search"};
    Row relacy{"  stock Relacy"};
    Row proof{"  proof, any size"};
    for (const NamedVariant& named : named_variants) {
      native.push_back(searched(kinds.native, named.name, claim.property));
      relacy.push_back(searched(kinds.relacy, named.name, claim.property));
      proof.push_back(proved(kinds.proofs, named.name, claim.property, footnotes));
    }
    rows.push_back({claim.words});
    if (!kinds.native.empty()) rows.push_back(native);
    if (!kinds.relacy.empty()) rows.push_back(relacy);
    if (!kinds.proofs.empty()) rows.push_back(proof);
    properties.resize(rows.size(), claim.property);
  }
  std::string legend = "Numbers count scenarios.";
  if (!kinds.native.empty()) legend += fmt::format(" Our searches: {}.", bounds_of(kinds.native));
  if (!kinds.relacy.empty()) legend += fmt::format(" Relacy: {}.", bounds_of(kinds.relacy));
  if (!kinds.planted.empty()) {
    const auto is_caught = [](const Result* result) {
      return breaks(*result, scenario::property::worker_count);
    };
    legend += fmt::format(" It caught a planted wrong count in {} of {}.",
                          std::ranges::count_if(kinds.planted, is_caught), kinds.planted.size());
  }
  if (!kinds.proofs.empty()) legend += " The proofs are of a model of the code.";
  for (std::size_t i = 0; i < footnotes.size(); ++i)
    legend += fmt::format(" ({}) {}.", i + 1, footnotes[i]);
  return {rows, properties, legend};
}

std::string overview(std::span<const Report> reports, std::size_t width) {
  const ClaimTable claims = claim_table(reports);
  return text_table(claims.rows) + wrapped(claims.legend, width) + '\n' +
         defects_of(Kinds(reports));
}

}  // namespace poolproof::report
