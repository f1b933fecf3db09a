#include "conformance/translator.hpp"

#include <algorithm>
#include <cstdlib>
#include <set>
#include <utility>

#include "pool/scenario/validate.hpp"

namespace poolproof::proofs {
namespace {

using checker::Action;
using checker::Operation;
using scenario::Verb;

/// Thread 0 makes the pool, reads its stats and closes it, outside any of the scenario's steps.
constexpr int director = 0;

Access call_for(Verb verb, Variant variant) {
  const Verb sets_width = variant.threads_first() ? Verb::set_max : Verb::set_core;
  if (verb == sets_width && follows_resizing(variant)) return access::calls_resize;
  if (scenario::gives_task(verb)) return access::calls_submit;
  if (verb == Verb::shutdown) return access::calls_shutdown;
  if (verb == Verb::shutdown_now) return access::calls_shutdown_now;
  if (verb == Verb::remove) return access::calls_remove;
  return verb == Verb::purge ? access::calls_purge : access::calls_other;
}

/// No scenario has enough tasks or threads to tell a larger size from this one.
constexpr Value largest_size = 2000;

Value capped(std::int64_t size) {
  return static_cast<Value>(std::min<std::int64_t>(size, largest_size));
}

Parameters parameters_of(const scenario::Plan& plan) {
  return {.core = capped(plan.pool.core),
          .max = capped(plan.pool.max),
          .capacity = capped(plan.pool.queue.value_or(largest_size)),
          .core_timeout = plan.pool.core_timeout,
          .resizable =
              plan.uses(Verb::set_core, Verb::set_max, Verb::core_timeout, Verb::renew_threads)};
}

}  // namespace

Translator::Translator(const scenario::Plan& plan, Variant variant)
    : call_of_step_(plan.step_count),
      renews_(plan.uses(Verb::renew_threads)),
      first_(parameters_of(plan)),
      last_(first_) {
  last_.resizable = false;
  if (follows_resizing(variant)) {
    width_ = variant.threads_first() ? harness::Field::max : harness::Field::core;
  }
  const auto add = [&](const scenario::Routine& routine) {
    for (const auto& step : routine.steps) call_of_step_[step.index] = call_for(step.verb, variant);
  };
  add(plan.setup);
  for (const scenario::Routine& routine : plan.threads) add(routine);
  for (const scenario::Routine& routine : plan.tasks) add(routine);
}

/// A thread tests the sizes after it loads ctl, so from its next load on it finds their last
/// values.
std::vector<Sighting> Translator::sightings() const {
  std::vector<Sighting> all = sightings_;
  // Setters that race without the repair can leave core above max.
  if (!first_.resizable || renews_ || last_.core > last_.max) return all;
  std::set<int> up_to_date;
  for (Sighting& sighting : std::span(all).subspan(settled_from_)) {
    if (sighting.access == access::loads_ctl) up_to_date.insert(sighting.thread);
    if (sighting.access && up_to_date.contains(sighting.thread)) sighting.settled = last_;
  }
  return all;
}

void Translator::hear(const Operation& operation) {
  if (pool_is_made_) return translate(operation);
  early_.push_back(operation);
  pool_is_made_ = harness::view_pool().has_value();
  if (!pool_is_made_) return;
  for (const Operation& early : early_) translate(early);
}

void Translator::translate(const Operation& operation) {
  ThreadView& thread = threads_[operation.thread];
  if (operation.action == Action::remark) {
    if (const auto cue = harness::cue_in(operation)) on_cue(operation, *cue);
    if (const auto note = harness::note_in(operation)) on_note(operation, *note);
  } else if (operation.action == Action::rest) {
    end_call(director, access::returns);
    sightings_.emplace_back();
  } else if (operation.action == Action::spawn) {
    if (!std::exchange(thread.holds_new_count, false)) return;
    const auto child = static_cast<int>(operation.after);
    see(operation, access::starts_thread).child = child;
    threads_[child].is_worker = true;
  } else if (operation.action == Action::exit) {
    if (thread.is_worker) see(operation, access::ends_thread);
  } else if (const auto field = harness::field_of(operation.object); field == harness::Field::ctl) {
    on_ctl(operation);
  } else if (field == harness::Field::submitted) {
    on_submitted(operation);
  } else if (field == harness::Field::core || field == harness::Field::max ||
             field == harness::Field::core_timeout) {
    on_size(operation, field);
  } else if (field == harness::Field::main_lock && operation.succeeded) {
    see(operation, operation.action == Action::unlock ? access::unlocks : access::locks);
  }
}

void Translator::on_cue(const Operation& operation, const harness::Cue& cue) {
  using Kind = harness::Cue::Kind;
  std::vector<Call>& calls = threads_[operation.thread].calls;
  if (cue.kind == Kind::step_begin) {
    calls.push_back({call_of_step_.at(cue.step->index)});
  } else if (cue.kind == Kind::step_end) {
    const bool threw =
        calls.back().access == access::calls_submit && cue.result != scenario::StepResult::done;
    end_call(operation.thread, threw ? access::throws : access::returns);
  } else if (cue.kind == Kind::closing_shutdown) {
    end_call(director, access::returns);
    calls.push_back({access::calls_shutdown});
  } else if (cue.kind == Kind::task_begin) {
    see(operation, access::starts_task);
  } else if (cue.kind == Kind::task_end) {
    see(operation, access::ends_task);
  } else if (cue.kind == Kind::terminated) {
    see(operation, access::runs_hook);
  }
}

void Translator::on_note(const Operation& operation, const detail::Note& note) {
  using detail::Did;
  static const std::map<Did, Access> accesses{
      {Did::fail_thread, access::gets_no_thread}, {Did::decline, access::declines},
      {Did::enqueue, access::enqueues},           {Did::find_full, access::finds_full},
      {Did::dequeue, access::dequeues},           {Did::extract, access::extracts}};
  if (note.what == Did::reserve || note.what == Did::release) {
    threads_[operation.thread].holds_new_count = note.what == Did::reserve;
  } else if (note.what == Did::find_size) {
    see(operation, access::reads_queue_size).readings = {
        Reading{var::queued.slot, static_cast<int>(note.value)}};
  } else if (accesses.contains(note.what)) {
    see(operation, accesses.at(note.what));
  }
}

void Translator::on_ctl(const Operation& operation) {
  Access access = access::loads_ctl;
  if (operation.action == Action::store) access = access::stores_ctl;
  if (operation.action == Action::modify) access = access::decrements_ctl;
  if (operation.action == Action::compare) {
    access = operation.succeeded ? access::swaps_ctl : access::fails_to_swap_ctl;
  }
  const auto ctl = static_cast<detail::Ctl>(operation.after);
  see(operation, access).readings = {
      Reading{var::state.slot, static_cast<int>(detail::state_of(ctl))},
      Reading{var::count.slot, detail::count_of(ctl)}};
}

/// The table counts tasks out one at a time, so a subtraction of several is several steps.
void Translator::on_submitted(const Operation& operation) {
  const auto after = static_cast<int>(operation.after);
  auto value = static_cast<int>(operation.before);
  const auto see_value = [&](Access access) {
    see(operation, access).readings = {Reading{var::submitted.slot, value}};
  };
  if (value == after) see_value(access::loads_submitted);
  while (value != after) {
    const bool rises = value < after;
    value += rises ? 1 : -1;
    see_value(rises ? access::increments_submitted : access::decrements_submitted);
  }
}

void Translator::on_size(const Operation& operation, harness::Field field) {
  const Value after = capped(static_cast<std::int64_t>(operation.after));
  const int change = after - capped(static_cast<std::int64_t>(operation.before));
  if (change == 0) return;
  for (int unit = 0; field == width_ && unit < std::abs(change); ++unit) {
    see(operation, change > 0 ? access::raises_width : access::lowers_width);
  }
  if (field == harness::Field::core) last_.core = after;
  if (field == harness::Field::max) last_.max = after;
  if (field == harness::Field::core_timeout) last_.core_timeout = after != 0;
  settled_from_ = sightings_.size();
}

void Translator::end_call(int thread, Access how) {
  std::vector<Call>& calls = threads_[thread].calls;
  if (calls.empty()) return;
  if (calls.back().entered) sightings_.push_back({how, thread});
  calls.pop_back();
}

Sighting& Translator::see(const Operation& operation, Access access) {
  std::vector<Call>& calls = threads_[operation.thread].calls;
  if (calls.empty() && operation.thread == director) calls.push_back({access::calls_other});
  if (!calls.empty() && !std::exchange(calls.back().entered, true)) {
    sightings_.push_back({calls.back().access, operation.thread});
  }
  return sightings_.emplace_back(
      Sighting{.access = access, .thread = operation.thread, .where = operation.where});
}

}  // namespace poolproof::proofs
