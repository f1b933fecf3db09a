#include "engine/machine/narrator.hpp"

#include <algorithm>
#include <span>
#include <tuple>
#include <utility>

namespace poolproof::checker::detail {
namespace {

Event event_at(Where where, const std::string& thread, std::string text, Phase phase) {
  return {thread, std::move(text), where.file_name(), static_cast<int>(where.line()), phase};
}

/// A state may come back only after several turns that read alike.
std::span<Event> last_turn(std::span<Event> cycle) {
  const auto words = [](const Event& event) {
    return std::tie(event.thread, event.text, event.line);
  };
  for (std::size_t turn = 1; turn < cycle.size(); ++turn) {
    if (cycle.size() % turn == 0 &&
        std::ranges::equal(cycle.subspan(turn), cycle.first(cycle.size() - turn), {}, words,
                           words)) {
      return cycle.last(turn);
    }
  }
  return cycle;
}

}  // namespace

void Narrator::tell(const Operation& operation, Phase phase) {
  if (silent_) return;
  if (listener_ != nullptr) return (*listener_)(operation);
  const Meaning& meaning = meaning_of(operation.action);
  std::string& name = names_.thread(operation.thread);
  Event event = event_at(operation.where, name, meaning.describe(names_, operation), phase);
  event.text += stores_.note(operation, events_.size() + 1);
  event.preempts = preempted_.contains(events_.size());
  event.eventful = meaning.eventful;
  if (observer_) observer_->on_operation(operation, event);
  if (event.text.empty()) return;  // A preemption then shows on the next event.
  name = event.thread;
  events_.push_back(std::move(event));
}

std::string Narrator::tell_deadlock(const World& world) {
  std::string message;
  const Facts state = events_.empty() ? Facts() : events_.back().state;
  for (const int thread : ThreadsIn{world.unfinished}) {
    const std::string& name = names_.thread(thread);
    const Request& request = world.request_of(thread);
    const std::string text = "waits for " + meaning_of(request).describe_wait(names_, request);
    events_.push_back(event_at(request.where, name, text, world.phase));
    events_.back().state = state;
    message += message.empty() ? "No thread can go on: " : "; ";
    message += name + " " + text;
  }
  return message + ".";
}

std::string Narrator::tell_livelock(ThreadSet spinning, std::size_t moves) {
  if (moves > 0 && moves <= moves_.size()) {
    const auto cycle = std::span(events_).subspan(moves_[moves_.size() - moves]);
    for (Event& event : last_turn(cycle)) event.repeats = true;
  }
  return "Livelock: the last steps of " + names_.threads(spinning) +
         " repeat for ever, and no other thread can go on.";
}

// A thread may get its name only after it has been preempted.
std::vector<Event> Narrator::take_events() {
  for (const auto& [at, threads] : preempted_) {
    if (at >= events_.size()) continue;
    events_[at].preempts = true;
    events_[at].preempted = names_.threads(threads);
  }
  return std::move(events_);
}

}  // namespace poolproof::checker::detail
