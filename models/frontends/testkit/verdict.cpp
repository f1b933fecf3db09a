#include "frontends/testkit/verdict.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "frontends/testkit/front_end.hpp"
#include "frontends/testkit/settings.hpp"
#include "frontends/testkit/story.hpp"
#include "support/budget.hpp"
#include "support/symbols.hpp"
#include "support/table.hpp"

namespace poolproof::check::detail {
namespace {

std::string model_line(const checker::Program& program) {
  const bool is_weak = program.memory_model == MemoryModel::rc11;
  return fmt::format("Memory model: {}.\n", is_weak ? "RC11" : "sequential consistency");
}

std::string_view cure_for(std::string_view limit, Mode mode) {
  if (limit.ends_with("thread's stack")) return " --stack, or POOLPROOF_STACK, raises that limit.";
  if (limit.ends_with("thread's heap")) return " --heap, or POOLPROOF_HEAP, raises that limit.";
  if (mode == Mode::explore && is_time_or_memory(limit)) {
    return " --fuzz, or POOLPROOF_MODE=fuzz, samples deeper schedules.";
  }
  return "";
}

/// The verdict on a search that found no violation.
Result coverage(const checker::SearchResult& found, Mode mode, const Options& options) {
  const bool finished = mode == Mode::explore ? found.complete : found.limit.empty();
  if (!finished) {
    const std::string covered =
        found.covered_bound ? fmt::format(" It had covered bound {}.", *found.covered_bound) : "";
    return inconclusive(fmt::format("The search reached {}.{}{}", found.limit, covered,
                                    cure_for(found.limit, mode)));
  }
  if (!found.outcomes.contains(std::string(body_returned))) {
    return inconclusive(
        "The body returned in none of the schedules. Either it polls for something that never "
        "happens, or it needs a higher bound or more runs.");
  }
  const std::string executions = counted(found.executions, "execution");
  if (mode == Mode::fuzz) {
    return {Verdict::sampled,
            fmt::format("sampled: no violation in {} from seed {}.\n", executions, options.seed)};
  }
  return {Verdict::holds,
          fmt::format("holds: every schedule{} ({}).\n", within(options.bound), executions)};
}

Result conclusion(const checker::SearchResult& found, const checker::Program& program,
                  const Request& request) {
  if (found.violations.empty()) return coverage(found, request.mode, request.options);
  const checker::Trace& trace = simplest(found.violations);
  return violation(program, {request.identity.name, trace.property, trace.choices},
                   request.identity);
}

std::string counted_spin(const checker::SearchResult& found, const checker::Program& program) {
  std::string sentence = fmt::format("A thread spins and never repeats a state: {}.",
                                     growing_variable(program, found.counted_spin));
  if (found.complete) {
    sentence += " It was followed for a few turns, and then made to wait for another thread.";
  }
  return sentence;
}

/// What a search with no violation leaves open.
std::vector<std::string> caveats_of(const checker::SearchResult& found,
                                    const checker::Program& program, bool passed) {
  std::vector<std::string> caveats;
  for (const std::string& outcome : found.outcomes) {
    if (outcome.starts_with(caveat_mark)) caveats.push_back(outcome.substr(1));
  }
  if (!found.counted_spin.empty()) caveats.push_back(counted_spin(found, program));
  if (found.hurried_spin) {
    caveats.emplace_back(
        "A thread takes hundreds of steps in a row that change nothing shared. It was preempted "
        "only in the first and the last few.");
  }
  if (!instrumented() && passed) {
    caveats.emplace_back(
        "Not seen: bare variables, std:: atomics and locks, thread_local, malloc. For those, see "
        "docs/instrumented.md.");
  }
  if (program.nameless && passed) {
    caveats.push_back(
        fmt::format("{}: the promise that the body is symmetric. No thread's id was reused.",
                    found.renamed ? "Taken on trust" : "Not relied on"));
  }
  if (!instrumented() && static_variables().empty()) {
    caveats.emplace_back("Writes to static variables were not looked for: that needs symbols.");
  }
  if (found.trusted_owner) {
    caveats.emplace_back(
        "NOT CHECKED: a std::shared_ptr destroys data that another thread has used. The checker "
        "cannot see its count, and assumed that this thread was an owner.");
  }
  if (found.weaker_orders && program.memory_model == MemoryModel::rc11) {
    caveats.emplace_back(
        "RC11 has no load buffering: no load read a store that was made after it.");
  }
  if (found.forgot_stores) {
    caveats.emplace_back(
        "Old stores were bounded: an access could miss at most 8 stores of an atomic, of 62 in "
        "all, "
        "and none from before an access of another size.");
  }
  if (found.rationed_stores) {
    caveats.emplace_back("Old stores were bounded: each was used at most 4 times once it was old.");
  }
  if (found.weaker_orders && program.memory_model == MemoryModel::sc) {
    caveats.emplace_back(
        "The body uses an order weaker than seq_cst. Only sequentially consistent executions were "
        "explored, though data races were judged by the orders as written.");
  }
  return caveats;
}

}  // namespace

const checker::Trace& simplest(const std::vector<checker::Trace>& violations) {
  return *std::ranges::min_element(violations, {}, [](const checker::Trace& each) {
    return std::pair(each.preemptions, each.choices.size());
  });
}

std::string within(std::optional<int> bound) {
  return bound ? " with at most " + counted(*bound, "preemption") : "";
}

Result inconclusive(std::string_view cause) {
  return {.verdict = Verdict::inconclusive,
          .report = fmt::format("inconclusive: {}\n", cause),
          .cause = std::string(cause)};
}

Result wrong_option(std::string_view cause) {
  return inconclusive(fmt::format("An option is wrong: {}.", cause));
}

Result violation(const checker::Program& program, const Schedule& schedule,
                 const Identity& identity) {
  Story story = tell(program, schedule.choices, schedule.property);
  const std::string word = to_word(schedule);
  const std::string command = shell_word(program_invocation_name) + ' ' + identity.arguments;
  return {.verdict = Verdict::violated,
          .report = story.text + '\n' + replay_instructions(replay_environment(), word, command) +
                    model_line(program),
          .property = schedule.property,
          .replay = word,
          .trace = std::move(story.trace)};
}

Result verdict_on(const checker::SearchResult& found, const checker::Program& program,
                  const Request& request, const std::string& remark) {
  Result result = conclusion(found, program, request);
  result.executions = found.executions;
  result.states = found.states;
  for (const std::string& outcome : found.outcomes) {
    if (outcome.starts_with(users_outcome)) result.outcomes.insert(outcome.substr(1));
  }
  if (found.violations.empty()) result.caveats = caveats_of(found, program, result.passed());
  if (!remark.empty()) result.caveats.push_back(remark);
  if (found.violations.empty()) result.report += model_line(program);
  for (const std::string& caveat : result.caveats) result.report += caveat + '\n';
  return result;
}

}  // namespace poolproof::check::detail
