// Each rule asks for the steps of one defect, and that they be what broke the property: they must
// concern the task or the call that the violation is about. What no rule fits stays unmatched.
#include "pool/findings/match.hpp"

#include <algorithm>
#include <optional>
#include <set>

#include "pool/findings/story.hpp"
#include "pool/scenario/property.hpp"
#include "support/text.hpp"

namespace poolproof::findings {
namespace {

namespace property = scenario::property;
using checker::Trace;

struct Defect {
  std::string_view id;
  Repair repair;
};

using Match = std::optional<Defect>;

constexpr Defect drift{"submitted-drift", Repair::exact_count};
constexpr Defect stranded{"stranded-after-fix", Repair::recheck};
constexpr Defect setter_race{"setter-race", Repair::locked_sizes};

int count_after(const Event& event) { return whole_number<int>(fact(event, "count")).value_or(0); }

bool core_is_above_max(Story story) {
  const int max = setting(story, "max");
  return max > 0 && setting(story, "core") > max;
}

/// Whether a submitter gave back the last count after shutdown, and was refused.
bool backs_out(Story story) {
  const Event* write = last(story, "sets ctl");
  if (write == nullptr || !write->text.ends_with("SHUTDOWN, 0 workers")) return false;
  const Event* own = last(story.first(write - story.data()), "sets ctl", write->thread);
  if (own == nullptr || !contains(own->text, "RUNNING")) return false;
  // It won that count while the pool ran. A failed thread is another cause of giving it back.
  const Story call = since(story, *own);
  return last(call, "gets no thread", write->thread) == nullptr &&
         last(since(story, *write), "rejects ", write->thread) != nullptr;
}

/// Tasks are queued, and no worker will come for them.
Match left_in_queue(Story story) {
  const Event* forced_in_vain = nullptr;
  for (const std::string& task : queued_after(story.back())) {
    const Event* enqueue = last(story, "queues " + task);
    if (enqueue == nullptr || !has(story, "goes on to force " + task)) continue;
    if (fact(*enqueue, "run state") != "RUNNING") {
      return Defect{"force-after-shutdown", Repair::recheck};
    }
    if (count_after(*enqueue) == 0) forced_in_vain = enqueue;
  }
  if (backs_out(story)) return Defect{"shutdown-backout", Repair::admit};
  if (forced_in_vain != nullptr) return Defect{"force-no-worker", Repair::recheck};
  return std::nullopt;
}

/// The queue of a shut-down pool is empty, and yet the pool has not ended.
Match left_waiting(Story story) {
  const Event* taking = nullptr;
  for (const Event& event : story) {
    if (event.text.starts_with("takes `")) taking = &event;
  }
  if (taking == nullptr || !taking->text.ends_with("out of the queue")) return std::nullopt;
  const Event* call = last(until(story, *taking), "calls `", taking->thread);
  const Event* rejection = last(until(story, *taking), "rejects ", taking->thread);
  const bool evicts = call != nullptr && rejection != nullptr && rejection > call;
  const bool is_stuck = fact(story.back(), "run state") == "SHUTDOWN" &&
                        !contains(fact(story.back(), "workers"), ": runs ");
  if (!evicts || !is_stuck || fact(*taking, "run state") != "SHUTDOWN") return std::nullopt;
  return Defect{"evict-after-shutdown", Repair::tidy_after_evict};
}

/// The story since the earliest submission of a task that is still queued.
Story since_the_backlog_began(Story story) {
  const Event* first = &story.back();
  for (const std::string& task : queued_after(story.back())) {
    if (const Event* call = submission_of(story, task)) first = std::min(first, call);
  }
  return since(story, *first);
}

/// The last step in the pool of the last worker that retired and was still leaving during
/// `backlog`. Null if there is none, or if the width was then raised past a count that was right.
const Event* harmful_departure(Story story, Story backlog, const std::string& width) {
  const Event* departure = nullptr;
  for (const Event& event : story) {
    if (event.text != "retires") continue;
    const Event* look = last(story, "reads core time-out = ", event.thread);
    if (look == nullptr || last(backlog, "", event.thread) == nullptr) continue;
    const Event* raise = last(since(story, event), "sets " + width + " = ");
    const bool fell_short = count_after(event) < setting(until(story, event), width);
    if (raise == nullptr || fell_short) departure = look;
  }
  return departure;
}

/// Whether a task was queued after a write of core, by a submission that had begun before it.
bool submits_across_a_raise(Story story) {
  constexpr std::string_view queues = "queues ";
  return std::ranges::any_of(story, [&](const Event& event) {
    if (!event.text.starts_with(queues)) return false;
    const Event* call = submission_of(story, event.text.substr(queues.size()));
    return call != nullptr && call < &event &&
           has(since(until(story, event), *call), "sets core = ");
  });
}

Match below_core(Story story, Variant variant) {
  if (core_is_above_max(story)) return setter_race;
  const Story backlog = since_the_backlog_began(story);
  if (harmful_departure(story, backlog, "core") != nullptr &&
      has(story, "reads core time-out = 1")) {
    return Defect{"below-core-stall",
                  variant.has(Repair::replacement) ? Repair::recheck : Repair::replacement};
  }
  if (submits_across_a_raise(backlog)) return Defect{"raise-core", Repair::recheck};
  if (overlap(story, "set-core", "set-core"))
    return Defect{"two-core-raises", Repair::locked_sizes};
  return std::nullopt;
}

/// Whether a submitter read the submitted count, and took a worker that started after that for
/// idle.
bool counts_on_a_new_worker(Story backlog) {
  return std::ranges::any_of(backlog, [&](const Event& event) {
    if (!event.text.starts_with("queues ")) return false;
    const Story before = until(backlog, event);
    const Event* call = submission_of(before, event.text.substr(event.text.find('`')));
    if (call == nullptr) return false;
    const Event* read = last(since(before, *call), "reads submitted", event.thread);
    if (read == nullptr) return false;
    const Event* size = last(since(before, *read), "reads pool size", event.thread);
    return size != nullptr && has(since(until(before, *size), *read), "sets pool size");
  });
}

Match below_max(Story story, Variant variant) {
  const Story backlog = since_the_backlog_began(story);
  if (const Event* look = harmful_departure(story, backlog, "max")) {
    // Tomcat's fix helps only if the task is in the queue when the leaving worker looks.
    if (!variant.has(Repair::replacement) && !fact(*look, "queue").empty()) {
      return Defect{"bug-65454", Repair::replacement};
    }
    return stranded;
  }
  if (has(backlog, "sets max = ")) return Defect{"raise-max", Repair::grow_on_raise};
  if (counts_on_a_new_worker(backlog)) return stranded;
  if (has(story, "calls `throw after`")) return drift;
  return std::nullopt;
}

/// At the story's end a running pool has fewer workers than its queued tasks are owed.
Match too_few_workers(Story story, Variant variant) {
  const int width = setting(story, variant.threads_first() ? "max" : "core");
  if (count_after(story.back()) >= width || has(story, "gets no thread")) return std::nullopt;
  return variant.threads_first() ? below_max(story, variant) : below_core(story, variant);
}

/// A queued task does not start, or the pool does not end. One defect often shows as several such
/// properties.
Match no_progress(const Trace& trace, Variant variant) {
  const Story story = trace.events;
  if (trace.message.starts_with("Livelock")) {
    if (!has(story, "calls `renew-threads`") || setting(story, "keep-alive (ns)") != 0) return {};
    return Defect{"renewal-spin", Repair::plain_renewal};
  }
  const Event& end = story.back();
  if (fact(end, "queue").empty()) return left_waiting(story);
  const std::string_view state = fact(end, "run state");
  if (count_after(end) == 0 || state == "STOP") return left_in_queue(story);
  if (state == "RUNNING") return too_few_workers(story, variant);
  // The busy workers may be waiting for a task that was stranded before closing shut the pool down.
  const Event* closing = last(story, "shuts the pool down");
  const bool unchanged = closing != nullptr && fact(*closing, "run state") == "RUNNING" &&
                         fact(*closing, "queue") == fact(end, "queue");
  return unchanged ? too_few_workers(until(story, *closing), variant) : std::nullopt;
}

Match wrong_sizes(Story story) {
  const bool setters_race = overlap(story, "set-core", "set-max");
  // A renewal calls the setter of core.
  if (core_is_above_max(story) && (setters_race || overlap(story, "renew-threads", "set-max"))) {
    return setter_race;
  }
  if (overlap(story, "renew-threads", "renew-threads")) {
    return Defect{"renewal-race", Repair::plain_renewal};
  }
  return setters_race ? Match(setter_race) : std::nullopt;
}

/// The thread of the last step is the submitter.
Match wrong_refusal(const Trace& trace) {
  const Story story = trace.events;
  const std::string& submitter = story.back().thread;
  constexpr std::string_view rejects = "rejects ";
  const Event* rejection = last(story, rejects, submitter);
  if (rejection == nullptr) return std::nullopt;
  const std::string task = rejection->text.substr(rejects.size());
  const Event* call = submission_of(story, task);
  if (call == nullptr) return std::nullopt;
  if (contains(trace.message, "never full") && has(story, "offer declines " + task)) {
    return Defect{"false-rejection", Repair::queue_before_reject};
  }
  if (contains(trace.message, "never reached max") && has(since(story, *call), "sets max = ")) {
    return Defect{"shrink-vs-submit", Repair::confirm_full};
  }
  return std::nullopt;
}

/// A task meets a second fate. The message names it.
Match wrong_fate(const Trace& trace) {
  const Story story = trace.events;
  for (const Event& event : story) {
    const std::size_t name = event.text.find('`');
    if (name == std::string::npos || !contains(trace.message, event.text.substr(name))) continue;
    const std::string task = event.text.substr(name);
    // If the queue has no room, the submitter hears of a refusal, though the task has run.
    if (event.text.starts_with("goes on to force ") &&
        last(until(story, event), "starts " + task, event.thread) != nullptr) {
      return Defect{"run-twice", Repair::queue_before_reject};
    }
    const auto throws = [&](const Event& end) {
      return end.text.ends_with(' ' + task.substr(1) + " throws: no thread");
    };
    if (event.text.starts_with("queues ") && std::ranges::any_of(since(story, event), throws)) {
      return Defect{"throws-yet-runs", Repair::withdraw};
    }
  }
  return std::nullopt;
}

Match defect_of(const Trace& trace, Variant variant) {
  const std::string& broken = trace.property;
  if (trace.events.empty()) return std::nullopt;
  if (broken == property::submitted_count) return drift;
  if (broken == property::size_limits) return wrong_sizes(trace.events);
  if (broken == property::no_false_rejection) return wrong_refusal(trace);
  if (broken == property::at_most_once) return wrong_fate(trace);
  if (broken == property::no_lost_task && contains(trace.message, "is dropped"))
    return wrong_fate(trace);
  for (const std::string_view stall :
       {property::no_lost_task, property::no_stranding, property::replacement_worker,
        property::termination, property::deadlock}) {
    if (broken == stall) return no_progress(trace, variant);
  }
  return std::nullopt;
}

}  // namespace

const Finding* match(const Trace& trace, Variant variant) {
  const Match defect = defect_of(trace, variant);
  return defect && !variant.has(defect->repair) ? find(defect->id) : nullptr;
}

std::vector<std::string> ids_matched(std::span<const Trace> traces, Variant variant) {
  std::set<std::string> ids;
  for (const Trace& trace : traces) {
    if (const Finding* finding = match(trace, variant)) ids.emplace(finding->id);
  }
  return {ids.begin(), ids.end()};
}

}  // namespace poolproof::findings
