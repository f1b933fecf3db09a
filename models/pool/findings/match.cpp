#include "pool/findings/match.hpp"

#include <algorithm>
#include <optional>
#include <set>
#include <string_view>

#include "pool/scenario/property.hpp"

namespace poolproof::findings {
namespace {

namespace property = scenario::property;
using checker::Event;
using checker::Trace;

struct Defect {
  std::string_view id;
  Repair repair;
};

using Match = std::optional<Defect>;

/// The last event that begins with those words, or null.
const Event* last(const Trace& trace, std::string_view words) {
  const Event* found = nullptr;
  for (const Event& event : trace.events) {
    if (event.text.starts_with(words)) found = &event;
  }
  return found;
}

bool has(const Trace& trace, std::string_view words) { return last(trace, words) != nullptr; }

/// Whether the first words occur, and later than any of the second.
bool comes_after(const Trace& trace, std::string_view later, std::string_view earlier) {
  return has(trace, later) && (!has(trace, earlier) || last(trace, later) > last(trace, earlier));
}

std::string_view fact(const Event& event, std::string_view name) {
  for (const auto& [known, value] : event.state) {
    if (known == name) return value;
  }
  return {};
}

/// Whether two calls, whose names begin with these words, were in progress at once.
bool overlap(const Trace& trace, const std::string& one, const std::string& other) {
  std::set<std::string> in_one;
  std::set<std::string> in_other;
  for (const Event& event : trace.events) {
    const bool begins_one = event.text.starts_with("calls `" + one);
    const bool begins_other = event.text.starts_with("calls `" + other);
    if ((begins_one && !in_other.empty()) || (begins_other && !in_one.empty())) return true;
    if (begins_one) in_one.insert(event.thread);
    if (begins_other) in_other.insert(event.thread);
    if (event.text.starts_with('`' + one)) in_one.erase(event.thread);
    if (event.text.starts_with('`' + other)) in_other.erase(event.thread);
  }
  return false;
}

/// The last enqueue, if it was Tomcat's `force`, or null.
const Event* forced_enqueue(const Trace& trace) {
  constexpr std::string_view queues = "queues ";
  const Event* enqueue = last(trace, queues);
  if (enqueue == nullptr) return nullptr;
  return has(trace, "goes on to force " + enqueue->text.substr(queues.size())) ? enqueue : nullptr;
}

/// Whether a submitter gave back the last count after shutdown, and was refused.
bool backs_out(const Trace& trace) {
  const Event* write = last(trace, "sets ctl");
  if (write == nullptr || !write->text.ends_with("SHUTDOWN, 0 workers")) return false;
  if (!has(trace, "sets ctl = SHUTDOWN, 1 worker")) return false;
  return std::any_of(write, &trace.events.back(), [&](const Event& event) {
    return event.thread == write->thread && event.text.starts_with("rejects ");
  });
}

/// A running pool has fewer workers than its queued tasks are owed.
Match too_few_workers(const Trace& trace, Variant variant) {
  if (!variant.threads_first()) {
    if (comes_after(trace, "retires", "sets core = ")) {
      return Defect{"below-core-stall",
                    variant.has(Repair::replacement) ? Repair::recheck : Repair::replacement};
    }
    if (overlap(trace, "set-core", "set-core")) {
      return Defect{"two-core-raises", Repair::locked_sizes};
    }
    if (overlap(trace, "set-core", "execute") || overlap(trace, "set-core", "submit")) {
      return Defect{"raise-core", Repair::recheck};
    }
    return std::nullopt;
  }
  if (comes_after(trace, "retires", "sets max = ")) {
    if (!variant.has(Repair::replacement)) return Defect{"bug-65454", Repair::replacement};
    return Defect{"stranded-after-fix", Repair::recheck};
  }
  if (has(trace, "calls `throw after`")) return Defect{"submitted-drift", Repair::exact_count};
  if (has(trace, "sets max = ")) return Defect{"raise-max", Repair::grow_on_raise};
  return std::nullopt;
}

/// A queued task does not start, or the pool does not end. One defect often shows as several such
/// properties.
Match no_progress(const Trace& trace, Variant variant) {
  const Event& end = trace.events.back();
  if (trace.message.starts_with("Livelock") && has(trace, "calls `renew-threads`") &&
      has(trace, "sets keep-alive (ns) = 0")) {
    return Defect{"renewal-spin", Repair::plain_renewal};
  }
  if (fact(end, "queue").empty()) {
    const Event* drop = last(trace, "drops ");
    const bool is_stuck = fact(end, "run state") == "SHUTDOWN" && fact(end, "count") != "0";
    if (drop == nullptr || fact(*drop, "run state") != "SHUTDOWN" || !is_stuck) return std::nullopt;
    return Defect{"evict-after-shutdown", Repair::tidy_after_evict};
  }
  const Event* forced = forced_enqueue(trace);
  if (forced != nullptr && fact(*forced, "run state") != "RUNNING") {
    return Defect{"force-after-shutdown", Repair::recheck};
  }
  if (backs_out(trace)) return Defect{"shutdown-backout", Repair::admit};
  if (forced != nullptr && fact(*forced, "count") == "0") {
    return Defect{"force-no-worker", Repair::recheck};
  }
  if (trace.property != property::no_stranding && trace.property != property::replacement_worker) {
    return std::nullopt;
  }
  return too_few_workers(trace, variant);
}

Match wrong_sizes(const Trace& trace) {
  if (overlap(trace, "renew-threads", "renew-threads")) {
    return Defect{"renewal-race", Repair::plain_renewal};
  }
  if (overlap(trace, "set-core", "set-max")) return Defect{"setter-race", Repair::locked_sizes};
  return std::nullopt;
}

Match wrong_refusal(const Trace& trace) {
  if (comes_after(trace, "offer declines ", "finds no room for ")) {
    return Defect{"false-rejection", Repair::queue_before_reject};
  }
  if (overlap(trace, "set-max", "execute") || overlap(trace, "set-max", "submit")) {
    return Defect{"shrink-vs-submit", Repair::confirm_full};
  }
  return std::nullopt;
}

Match wrong_start(const Trace& trace) {
  if (trace.message.find("submission") != std::string::npos && has(trace, "gets no thread")) {
    return Defect{"throws-yet-runs", Repair::withdraw};
  }
  if (has(trace, "calls `throw rejected`") && has(trace, "goes on to force ")) {
    return Defect{"run-twice", Repair::queue_before_reject};
  }
  return std::nullopt;
}

Match defect_of(const Trace& trace, Variant variant) {
  const std::string& broken = trace.property;
  if (trace.events.empty()) return std::nullopt;
  if (broken == property::submitted_count) return Defect{"submitted-drift", Repair::exact_count};
  if (broken == property::size_limits) return wrong_sizes(trace);
  if (broken == property::no_false_rejection) return wrong_refusal(trace);
  if (broken == property::at_most_once) return wrong_start(trace);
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
