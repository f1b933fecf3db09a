#include "pool/harness/wording.hpp"

#include <fmt/core.h>
#include <map>

#include "pool/play/judge.hpp"
#include "pool/scenario/format.hpp"

namespace poolproof::harness {
namespace {

using checker::Action;
using checker::Operation;
using scenario::StepResult;

constexpr bool uneventful = false;

Phrase phrase_of_end(const scenario::PlannedStep& step, StepResult result) {
  const std::string call = '`' + to_string(step) + '`';
  switch (result) {
    case StepResult::refused:
      return {call + " is refused"};
    case StepResult::no_thread:
      return {call + " throws: no thread"};
    case StepResult::threw:
      return {call + " throws the task's exception"};
    case StepResult::dropped:
      return {call + " throws: the task was dropped"};
    case StepResult::no_effect:
    case StepResult::skipped:
      return {call + " does nothing"};
    default:
      return {call + " returns", scenario::gives_task(step.verb)};
  }
}

Phrase phrase_of_ctl(const Operation& operation) {
  if (operation.action == Action::load) return {"reads ctl = " + describe_ctl(operation.before)};
  if (!operation.succeeded) return {"loses a CAS: ctl = " + describe_ctl(operation.before)};
  return {"sets ctl = " + describe_ctl(operation.after)};
}

Phrase phrase_of_number(const Operation& operation, const char* name, bool reads_matter) {
  if (operation.action == Action::load || !operation.succeeded) {
    return {fmt::format("reads {} = {}", name, static_cast<std::int64_t>(operation.before)),
            reads_matter};
  }
  return {fmt::format("sets {} = {}", name, static_cast<std::int64_t>(operation.after))};
}

Phrase phrase_of_lock(const Operation& operation, const char* name) {
  return {fmt::format("{} the {}", operation.action == Action::unlock ? "releases" : "takes", name),
          uneventful};
}

Phrase phrase_of_wait(const Operation& operation, const char* what) {
  switch (operation.action) {
    case Action::wait:
      return {fmt::format("waits for {}", what)};
    case Action::time_out:
      return {"times out"};
    case Action::wake:
      return {operation.succeeded ? "wakes" : "wakes spuriously", !operation.succeeded};
    default:
      return {fmt::format("notifies those who wait for {}", what), uneventful};
  }
}

Phrase phrase_of_worker(const Operation& operation, Field field, const std::string& worker) {
  if (field == Field::worker_interrupt) {
    if (operation.action == Action::load) {
      return {fmt::format("finds {} {}interrupted", worker, operation.before != 0 ? "" : "not "),
              uneventful};
    }
    return {operation.after != 0 ? "interrupts " + worker : "clears its interrupt"};
  }
  if (operation.action == Action::load) return {"looks at the lock of " + worker, uneventful};
  if (operation.action == Action::store) return {"unlocks " + worker, uneventful};
  return {operation.succeeded ? "locks " + worker : "finds " + worker + " busy", uneventful};
}

}  // namespace

std::string describe_ctl(std::uint64_t ctl) {
  const auto word = static_cast<detail::Ctl>(ctl);
  return fmt::format("{}, {}", to_string(detail::state_of(word)),
                     scenario::workers(detail::count_of(word)));
}

Phrase phrase_of(const detail::Note& note, const scenario::Plan& plan) {
  using detail::Did;
  const std::string task =
      note.tag == 0 ? "" : plan.names_of(scenario::bit(scenario::task_of(note.tag)));
  switch (note.what) {
    case Did::retire:
      return {"retires"};
    case Did::fail_thread:
      return {"gets no thread"};
    case Did::decline:
      return {"offer declines " + task};
    case Did::force:
      return {"goes on to force " + task};
    case Did::enqueue:
      return {"queues " + task};
    case Did::find_full:
      return {"finds no room for " + task};
    case Did::dequeue:
      return {"takes " + task};
    case Did::extract:
      return {"takes " + task + " out of the queue"};
    case Did::find_size:
      return {note.value == 0 ? "finds the queue empty"
                              : fmt::format("finds {} queued", note.value)};
    case Did::reject:
      return {"rejects " + task};
    case Did::drop:
      return {"drops " + task};
    default:
      return {};  // The write of ctl, or the start of the thread, has said it.
  }
}

Phrase phrase_of(const Cue& cue, const scenario::Plan& plan) {
  const auto task = [&] { return plan.names_of(scenario::bit(cue.task)); };
  switch (cue.kind) {
    case Cue::Kind::step_begin:
      return {"calls `" + to_string(*cue.step) + '`'};
    case Cue::Kind::step_end:
      return phrase_of_end(*cue.step, cue.result);
    case Cue::Kind::task_begin:
      return {"starts " + task()};
    case Cue::Kind::task_end:
      return {"ends " + task()};
    case Cue::Kind::task_skipped:
      return {"the before-hook of " + task() + " throws"};
    case Cue::Kind::terminated:
      return {"runs the terminated hook"};
    case Cue::Kind::freed:
      return {"frees the pool's state"};
    case Cue::Kind::rest:
      return {"the pool is at rest"};
    case Cue::Kind::holds_released:
      return {"releases the holds"};
    case Cue::Kind::closing_shutdown:
      return {"shuts the pool down"};
    case Cue::Kind::closing_destroy:
      return {"destroys the pool"};
    default:
      return {};
  }
}

std::string part_at(const Operation& operation, bool pool_is_made) {
  const std::map<std::string_view, const char*> by_file{
      {"future.hpp", "a future"}, {"promise.hpp", "a future"},
      {"queue.hpp", "the queue"}, {"replaceable.hpp", "the thread factory or the handler"},
      {"worker.hpp", "a worker"}, {"thread_group.hpp", "the list of threads"}};
  const std::string_view path = operation.where.file_name();
  const std::string_view file = path.substr(path.rfind('/') + 1);
  const std::string owner = by_file.contains(file) ? by_file.at(file)
                            : pool_is_made         ? "the pool"
                                                   : "the new pool";
  switch (operation.action) {
    case Action::load:
    case Action::store:
    case Action::modify:
    case Action::compare:
    case Action::read:
    case Action::write:
      return file == "shared.hpp" ? "a reference count" : "a field of " + owner;
    case Action::lock:
    case Action::unlock:
      return "the lock of " + owner;
    case Action::wait:
    case Action::notify_one:
    case Action::notify_all:
      return owner;
    default:
      return "";
  }
}

std::string phrase_of(const Operation& operation, const std::string& part) {
  switch (operation.action) {
    case Action::load:
    case Action::read:
      return "reads " + part;
    case Action::lock:
      return "takes " + part;
    case Action::unlock:
      return "releases " + part;
    case Action::wait:
      return "waits for " + part;
    case Action::notify_one:
    case Action::notify_all:
      return "notifies those who wait for " + part;
    default:
      return (operation.succeeded ? "writes " : "loses a CAS of ") + part;
  }
}

Phrase phrase_of(const Operation& operation, Field field, const std::string& worker) {
  const std::map<Field, const char*> numbers{{Field::core, "core"},
                                             {Field::max, "max"},
                                             {Field::core_timeout, "core time-out"},
                                             {Field::keep_alive, "keep-alive (ns)"},
                                             {Field::submitted, "submitted"},
                                             {Field::roster_size, "pool size"},
                                             {Field::generation, "thread generation"}};
  if (numbers.contains(field)) {
    return phrase_of_number(operation, numbers.at(field),
                            field == Field::submitted || field == Field::roster_size);
  }
  switch (field) {
    case Field::ctl:
      return phrase_of_ctl(operation);
    case Field::last_renewal:
      return {operation.action == Action::load ? "reads the time of the last renewal"
                                               : "claims its turn to be renewed",
              operation.action != Action::load};
    case Field::renewal_delay:
      return {phrase_of(operation, "the renewal delay"), uneventful};
    case Field::rejection:
      return {phrase_of(operation, "the rejection policy"), uneventful};
    case Field::completed:
      return {phrase_of(operation, "a worker's count of completed tasks"), uneventful};
    case Field::stop_lock:
      return phrase_of_lock(operation, "lock on stop requests");
    case Field::main_lock:
      return phrase_of_lock(operation, "main lock");
    case Field::queue_lock:
      return phrase_of_lock(operation, "queue's lock");
    case Field::not_empty:
      return phrase_of_wait(operation, "a task");
    case Field::changed:
      return phrase_of_wait(operation, "the pool");
    default:
      return phrase_of_worker(operation, field, worker);
  }
}

}  // namespace poolproof::harness
