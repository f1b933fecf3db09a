#include "walk/follower.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <stdexcept>

#include "support/text.hpp"

namespace poolproof::proofs {
namespace {

bool agrees(const State& state, const Sighting& sighting) {
  return std::ranges::all_of(sighting.readings, [&](const std::optional<Reading>& reading) {
    return !reading || state.values[reading->slot] == reading->value;
  });
}

std::string sighting_text(const Table& table, const Sighting& sighting) {
  if (!sighting.access) return "the pool comes to rest";
  std::string text = fmt::format("thread {} {}", sighting.thread, sighting.access->words);
  for (const std::optional<Reading>& reading : sighting.readings) {
    if (reading) text += fmt::format(", {} = {}", table.name_of(reading->slot), reading->value);
  }
  if (sighting.settled) text += ", with the sizes settled";
  if (sighting.where.line() == 0) return text;
  return text + " (" + short_place(sighting.where.file_name(), int(sighting.where.line())) + ')';
}

}  // namespace

Follower::Follower(const Table& table) : table_(table), index_(table) {
  if (table.steps.size() > StepSet().size()) throw std::length_error("too many steps");
}

std::optional<std::string> Follower::follow(const Parameters& parameters,
                                            const std::vector<Sighting>& sightings) {
  candidates_.assign(1, {State(parameters)});
  owners_ = {};
  for (std::size_t index = 0; index < sightings.size(); ++index) {
    if (!advance(sightings[index])) return explain(sightings, index);
  }
  StepSet certain = ~StepSet();
  for (const Candidate& candidate : candidates_) {
    coverage_.possible |= candidate.steps.possible;
    certain &= candidate.steps.certain;
  }
  coverage_.certain |= certain;
  return std::nullopt;
}

/// If it fails, the candidates are those that it failed from.
bool Follower::advance(const Sighting& sighting) {
  next_.clear();
  if (sighting.access) {
    const std::size_t thread = stack_of(sighting.thread);
    const std::size_t child =
        sighting.access == access::starts_thread ? stack_of(sighting.child) : thread;
    take_unseen(thread, access::none);
    for (const Candidate& candidate : candidates_) {
      for (const auto steps : {index_.from(candidate.state.threads[thread]), index_.calls()}) {
        for (const Step* step : steps) {
          if (step->access == sighting.access) {
            take(candidate, *step, thread, child, next_, sighting.settled);
          }
        }
      }
    }
    std::erase_if(next_, [&](const Candidate& each) { return !agrees(each.state, sighting); });
    const auto is_done = [&](const Candidate& each) { return each.state.threads[thread].empty(); };
    if (!next_.empty() && std::ranges::all_of(next_, is_done)) owners_[thread].reset();
  } else {
    // The theorems speak of the table's rest, so the code's must be one.
    std::ranges::copy_if(candidates_, std::back_inserter(next_), [&](const Candidate& each) {
      return index_.at_rest(each.state) && each.state.values[var::foreseen.slot] == 0;
    });
  }
  if (next_.empty()) return false;
  candidates_.swap(next_);
  for (std::size_t thread = 0; thread < owners_.size(); ++thread) {
    if (owners_[thread]) take_unseen(thread, access::finds_no_task);
  }
  return true;
}

/// Adds the states that any number of the thread's steps of this kind lead to.
void Follower::take_unseen(std::size_t thread, Access access) {
  for (std::size_t index = 0; index < candidates_.size(); ++index) {
    for (const Step* step : index_.from(candidates_[index].state.threads[thread])) {
      if (step->access == access) take(candidates_[index], *step, thread, thread, candidates_);
    }
  }
}

void Follower::take(const Candidate& from, const Step& step, std::size_t thread, std::size_t child,
                    Candidates& into, const std::optional<Parameters>& settled) const {
  if (!from.state.can_take(step, thread)) return;
  Candidate next{from.state.after(step, thread, child), from.steps};
  if (settled && !step.finite) {
    // The ranking sees this step in a pool of fixed sizes, where it may cost more of an allowance.
    const State fixed = from.state.with(*settled);
    if (!fixed.can_take(step, thread)) return;
    const State spent = fixed.after(step, thread, child);
    for (Slot slot = var::stale.slot; var::is_allowance(slot); ++slot) {
      next.state.values[slot] = spent.values[slot];
    }
  }
  const auto number = static_cast<std::size_t>(&step - table_.steps.data());
  next.steps.possible.set(number);
  next.steps.certain.set(number);
  const auto same = std::ranges::find(into, next.state, &Candidate::state);
  if (same == into.end()) return into.push_back(next);
  same->steps.possible |= next.steps.possible;
  same->steps.certain &= next.steps.certain;
}

std::size_t Follower::stack_of(int thread) {
  auto* owner = std::ranges::find(owners_, std::optional(thread));
  if (owner == owners_.end()) owner = std::ranges::find(owners_, std::optional<int>());
  if (owner == owners_.end()) throw std::length_error("too many threads are in the pool at once");
  *owner = thread;
  return static_cast<std::size_t>(owner - owners_.begin());
}

std::string Follower::explain(const std::vector<Sighting>& sightings, std::size_t failing) {
  constexpr std::size_t shown = 12;
  const Sighting& sighting = sightings[failing];
  std::string text = fmt::format("Step {} is not in the table: {}.\nThe steps before it:\n",
                                 failing + 1, sighting_text(table_, sighting));
  for (std::size_t index = failing - std::min(failing, shown); index < failing; ++index) {
    text += fmt::format("  {:3}  {}\n", index + 1, sighting_text(table_, sightings[index]));
  }

  std::set<std::string> allowed;
  for (std::size_t thread = 0; thread < owners_.size(); ++thread) {
    if (sighting.access && owners_[thread] != sighting.thread) continue;
    for (const Candidate& candidate : candidates_) {
      for (const Step* step : index_.from(candidate.state.threads[thread])) {
        const bool matters = sighting.access || step->urge == Urge::forced;
        if (matters && candidate.state.can_take(*step, thread)) {
          allowed.insert("  " + table_.describe(*step) + '\n');
        }
      }
    }
  }
  return fmt::format("{}The table's next steps:\n{}", text,
                     allowed.empty() ? "  none\n" : fmt::format("{}", fmt::join(allowed, "")));
}

}  // namespace poolproof::proofs
