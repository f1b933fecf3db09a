#include "engine/machine/narrator.hpp"

#include <utility>

#include "engine/machine/machine.hpp"

namespace poolproof::checker::detail {
namespace {

Event event_at(Where where, const std::string& thread, std::string text, Phase phase) {
  return {thread, std::move(text), where.file_name(), static_cast<int>(where.line()), phase};
}

}  // namespace

Narrator::Narrator(const Program& program)
    : observer_(program.narrator ? program.narrator() : nullptr) {
  for (int thread = 0; thread < max_threads; ++thread) {
    names_[thread] = thread == 0 ? "main" : "thread " + std::to_string(thread);
  }
}

void Narrator::tell(const Operation& operation, Phase phase) {
  if (silent_) return;
  if (listener_ != nullptr) return (*listener_)(operation);
  Event event = event_at(operation.where, names_[operation.thread], describe(operation), phase);
  event.preempts = preempted_;
  event.eventful = operation.action != Action::rest && operation.action != Action::remark;
  if (observer_) observer_->on_operation(operation, event);
  if (event.text.empty()) return;  // A preemption then shows on the next event.
  preempted_ = false;
  names_[operation.thread] = event.thread;
  events_.push_back(std::move(event));
}

// Objects are numbered as they appear, because addresses change from run to run.
std::string Narrator::name_of(const void* object, const std::string& kind) {
  const auto [entry, is_new] = objects_.try_emplace(object);
  if (is_new) entry->second = kind + " " + std::to_string(++counts_[kind]);
  return entry->second;
}

std::string Narrator::list(ThreadSet threads) const {
  std::string text;
  for (; threads != 0; threads &= threads - 1) {
    if (!text.empty()) text += std::has_single_bit(threads) ? " and " : ", ";
    text += names_[first_of(threads)];
  }
  return text;
}

std::string Narrator::describe(const Operation& operation) {
  const auto name = [&](const char* kind) { return name_of(operation.object, kind); };
  switch (operation.action) {
    case Action::lock:
    case Action::try_lock:
      return (operation.succeeded ? "locks " : "fails to lock ") + name("mutex");
    case Action::unlock:
      return "unlocks " + name("mutex");
    case Action::wait:
      return "waits on " + name("condition");
    case Action::wake:
      return operation.succeeded ? "wakes" : "wakes spuriously";
    case Action::time_out:
      return operation.before != 0 ? "times out, though it was woken" : "times out";
    case Action::notify_one:
    case Action::notify_all:
      return "notifies " + name("condition") + ", which wakes " +
             (operation.after == 0 ? "nobody" : list(static_cast<ThreadSet>(operation.after)));
    case Action::spawn:
      return "starts " + names_[operation.after];
    case Action::join:
      return "joins " + names_[operation.after];
    case Action::exit:
      return "ends";
    case Action::read:
      return "reads " + name("variable");
    case Action::write:
      return operation.succeeded ? "writes " + name("variable")
                                 : "touches " + name("variable") + " without its mutex";
    case Action::pause:
      return "goes on";
    case Action::rest:
      return "finds the other threads at rest";
    case Action::remark:
      return "remarks " + std::to_string(operation.before) + ", " + std::to_string(operation.after);
    default:
      return describe_atomic(operation);
  }
}

std::string Narrator::describe_atomic(const Operation& operation) {
  const std::uint32_t kind = static_cast<const Cell*>(operation.object)->kind;
  const auto show = [&](std::uint64_t value) -> std::string {
    if (kind < Cell::address) {
      const unsigned unused_bits = 64 - 8 * kind;
      return std::to_string(static_cast<std::int64_t>(value << unused_bits) >> unused_bits);
    }
    if (value == 0) return "null";
    const std::size_t number = addresses_.try_emplace(value, addresses_.size() + 1).first->second;
    return "address " + std::to_string(number);
  };
  const std::string name = name_of(operation.object, "atomic");
  if (operation.action == Action::store) return "sets " + name + " to " + show(operation.after);
  const std::string before = show(operation.before);
  if (operation.action == Action::load) return "reads " + name + " = " + before;
  if (operation.spurious) return "fails spuriously to change " + name + ", which is " + before;
  if (!operation.succeeded) return "fails to change " + name + ", which is " + before;
  return "changes " + name + " from " + before + " to " + show(operation.after);
}

std::string Narrator::describe_block(const Request& request) {
  switch (request.action) {
    case Action::lock:
    case Action::wake:
      return "waits for " + name_of(mutex_of(request), "mutex") + ", which " +
             names_[mutex_of(request)->owner - 1] + " holds";
    case Action::time_out:
      return "waits for a notification of " + name_of(request.cell, "condition");
    case Action::join:
      return "waits for " + names_[request.first] + " to end";
    default:
      return "waits for something that no thread will do";
  }
}

std::string Narrator::tell_deadlock(const World& world) {
  std::string message;
  const Facts state = events_.empty() ? Facts() : events_.back().state;
  for (ThreadSet left = world.unfinished; left != 0; left &= left - 1) {
    const std::string& name = names_[first_of(left)];
    const Request& request = world.threads[first_of(left)].request;
    events_.push_back(event_at(request.where, name, describe_block(request), world.phase));
    events_.back().state = state;
    message +=
        (message.empty() ? "No thread can go on: " : "; ") + name + " " + events_.back().text;
  }
  return message + ".";
}

std::string Narrator::tell_livelock(ThreadSet spinning) const {
  return "Livelock: the last steps of " + list(spinning) +
         " repeat for ever, and no other thread can go on.";
}

}  // namespace poolproof::checker::detail
