#include "engine/machine/narrator.hpp"

#include <utility>

namespace poolproof::checker::detail {
namespace {

Event event_at(Where where, const std::string& thread, std::string text, Phase phase) {
  return {thread, std::move(text), where.file_name(), static_cast<int>(where.line()), phase};
}

}  // namespace

void Narrator::tell(const Operation& operation, Phase phase) {
  if (silent_) return;
  if (listener_ != nullptr) return (*listener_)(operation);
  const Meaning& meaning = meaning_of(operation.action);
  std::string& name = names_.thread(operation.thread);
  Event event = event_at(operation.where, name, meaning.describe(names_, operation), phase);
  event.text += stores_.note(operation, events_.size() + 1);
  event.preempts = preempted_;
  event.eventful = meaning.eventful;
  if (observer_) observer_->on_operation(operation, event);
  if (event.text.empty()) return;  // A preemption then shows on the next event.
  preempted_ = false;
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

std::string Narrator::tell_livelock(ThreadSet spinning) const {
  return "Livelock: the last steps of " + names_.threads(spinning) +
         " repeat for ever, and no other thread can go on.";
}

}  // namespace poolproof::checker::detail
