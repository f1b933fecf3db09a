// usage: baseline-catalog BOUND EXECUTIONS [FILE|FOLDER|NAME...]
//
// Searches each scenario and variant with Relacy, for at most so many executions, and with our
// engine, at the same bound. The exit status is 1 unless
//   - ours finds each violation and each outcome that Relacy finds, and
//   - Relacy finds each violation of ours that lies within the bound that Relacy finished.
// It lists each violation with the preemptions that each engine needed, and each unfinished search.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "pool/relacy/engine.hpp"
#include "pool/scenario/files.hpp"
#include "support/jobs.hpp"

namespace poolproof::baseline {
namespace {

using scenario::Case;

constexpr std::string_view fault_mark = "DISAGREE";
constexpr std::string_view unfinished_mark = "unfinished";
constexpr std::string_view fewer_mark = "fewer outcomes";

using Needs = std::map<std::string, int>;  ///< Preemptions, by property.

Needs needs_of(const checker::SearchResult& search) {
  Needs needs;
  for (const checker::Trace& trace : search.violations) needs[trace.property] = trace.preemptions;
  return needs;
}

/// One line for each thing to say.
std::vector<std::string> compare(const checker::SearchResult& relacy,
                                 const checker::SearchResult& ours) {
  std::vector<std::string> lines;
  if (!ours.complete) lines.push_back(fmt::format("{}: ours met {}", fault_mark, ours.limit));
  const int covered = relacy.covered_bound.value_or(-1);
  if (!relacy.complete) {
    lines.push_back(fmt::format("{} at bound {}: {}", unfinished_mark, covered + 1, relacy.limit));
  }

  Needs by_relacy = needs_of(relacy);
  for (const auto& [property, needed] : needs_of(ours)) {
    if (const auto also = by_relacy.extract(property)) {
      lines.push_back(fmt::format("{}: ours at {}, Relacy at {}", property, needed, also.mapped()));
    } else if (relacy.complete || needed <= covered) {
      lines.push_back(fmt::format("{}: Relacy misses {}", fault_mark, property));
    } else {
      lines.push_back(fmt::format("{}: ours at {}, Relacy not reached", property, needed));
    }
  }
  for (const auto& [property, needed] : by_relacy) {
    lines.push_back(fmt::format("{}: ours misses {}", fault_mark, property));
  }

  for (const std::string& outcome : relacy.outcomes) {
    if (ours.outcomes.contains(outcome)) continue;
    lines.push_back(fmt::format("{}: ours misses the outcome {}", fault_mark, outcome));
  }
  if (relacy.complete && relacy.outcomes.size() < ours.outcomes.size()) {
    lines.push_back(
        fmt::format("{}: {} of {}", fewer_mark, relacy.outcomes.size(), ours.outcomes.size()));
  }
  return lines;
}

std::string search_both(const Case& item, int bound, std::uint64_t executions) {
  const auto search = [&](relacy::Engine engine, checker::Limits limits) {
    // Relacy's context-bound scheduler has no spurious wake-up.
    return engine.explore(engine.program(item.file.scenario, item.variant.variant),
                          {.bound = bound, .spurious_wakeups = false, .limits = std::move(limits)});
  };
  std::string text;
  for (const std::string& line :
       compare(search({relacy::Engine::Kind::relacy}, {.executions = executions}),
               search({relacy::Engine::Kind::native}, {}))) {
    text += fmt::format("{:<28} {:<17} {}\n", item.file.name, item.variant.name, line);
  }
  return text;
}

int run(const std::vector<std::string>& words) {
  if (words.size() < 2) throw BadInput("give BOUND EXECUTIONS [FILE|FOLDER|NAME...]");
  const int bound = std::stoi(words[0]);
  const std::uint64_t executions = std::stoull(words[1]);
  scenario::Selection selection = scenario::load_all({words.begin() + 2, words.end()});
  const std::vector<Case> cases =
      cases_of(selection, scenario::tune({}), scenario::Unlisted::skipped);
  if (!selection.errors.empty()) throw BadInput(selection.errors.front());

  std::vector<std::string> texts(cases.size());
  const auto search = [&](std::size_t index, WorkCounter& /*work*/) {
    return search_both(cases[index], bound, executions);
  };
  const auto keep = [&](std::size_t index, const JobEnd& end) {
    texts[index] = end.output.value_or(
        fmt::format("{} {}: a search {}\n", cases[index].file.name, fault_mark, end.failure));
  };
  run_jobs({.count = cases.size(), .at_once = available_cores(), .run = search, .on_end = keep},
           Budget());

  const auto with = [&](std::string_view mark) {
    return std::ranges::count_if(texts, [&](const auto& text) { return contains(text, mark); });
  };
  const auto finished = std::ssize(cases) - with(unfinished_mark);
  fmt::print("{}", fmt::join(texts, ""));
  fmt::print("Of {} searches, Relacy finished {} at bound {}, {} with the same outcomes as ours.\n",
             cases.size(), finished, bound, finished - with(fewer_mark));
  fmt::print("The engines disagree on {}.\n", with(fault_mark));
  return with(fault_mark) == 0 && finished > 0 ? 0 : 1;
}

}  // namespace
}  // namespace poolproof::baseline

int main(int argc, char** argv) try {
  return poolproof::baseline::run({argv + 1, argv + argc});
} catch (const std::exception& error) {
  fmt::print(stderr, "baseline-catalog: {}\n", error.what());
  return 2;
}
