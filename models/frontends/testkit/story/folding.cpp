#include <algorithm>
#include <array>
#include <map>
#include <span>
#include <tuple>
#include <utility>

#include "frontends/testkit/story/steps.hpp"

namespace poolproof::check::story {
namespace {

using checker::Action;
using checker::Event;

std::string without_arguments(std::string_view name) {
  return std::string(name.starts_with("operator") ? name : name.substr(0, name.find('<')));
}

std::string class_of(const Position& position) {
  return without_arguments(position.callees_class.name());
}

std::string function_of(const Position& position) {
  return without_arguments(position.callee->function.name());
}

/// Whether the steps within this call are just what the user asked for: a load, a lock, a join.
bool speaks_for_itself(const Position& position) {
  if (position.callee == nullptr) return !position.place.file.empty();
  const std::string owner = class_of(position);
  const std::string function = function_of(position);
  if (contains(owner + function, "atomic")) {
    return !contains(function, "wait") && !contains(function, "notify");
  }
  constexpr std::array classes{"condition_variable", "thread", "lock_guard"};
  constexpr std::array functions{"lock", "try_lock", "sleep_for", "sleep_until", "yield"};
  return owner.ends_with("mutex") || owner.ends_with("_lock") ||
         std::ranges::count(classes, owner) != 0 || std::ranges::count(functions, function) != 0;
}

/// "result.get()"
std::string call_of(const Step& step, const Scene& scene) {
  if (step.position.callee == nullptr) return "the standard library";
  const std::string function = function_of(step.position);
  const std::optional<Object> object = scene.object_of(step.callees_object);
  if (!object || function == class_of(step.position)) return function + "()";
  return member_of(object->name, function) + "()";
}

bool is_plain(const Step& step) { return step.is({Action::read, Action::write}); }

/// Whether it is to a lambda's reference, or to a block that only a library knows.
bool is_incidental(const Step& step, const Scene& scene) {
  if (const std::optional<Object> object = scene.object_of(step.object)) {
    return object->type.is_reference();
  }
  const Block* const block = step.object.block;
  return block != nullptr && block->by_library && block->owner.empty();
}

/// These concern the user wherever they happen.
bool stands_alone(const Step& step) {
  return step.is({Action::spawn, Action::join, Action::exit, Action::halt, Action::remark,
                  Action::time_out, Action::fault});
}

bool blocks(const Step& step) {
  return step.is({Action::wait}) || (step.is({Action::futex_wait}) && step.operation->succeeded);
}

/// Steps that one thread takes in a row within one call. At most one of them stays eventful.
void fold_run(std::span<Event> events, std::span<const Step> steps, bool resumes,
              const Scene& scene) {
  const Position& position = steps.front().position;
  const std::string call = call_of(steps.front(), scene);
  const auto first = [&](auto test) { return std::ranges::find_if(steps, test) - steps.begin(); };
  const auto is_own = [&](const Step& step) {
    return is_plain(step) && !is_incidental(step, scene);
  };
  const std::size_t wait = first(blocks);
  const std::size_t synchronises = first([](const Step& step) {
    return !is_plain(step) && !step.is({Action::allocate, Action::deallocate});
  });
  const std::size_t write =
      first([&](auto& step) { return is_own(step) && step.is({Action::write}); });
  const std::size_t shown = wait < steps.size()           ? wait
                            : synchronises < steps.size() ? synchronises
                            : write < steps.size()        ? write
                                                          : first(is_own);
  for (std::size_t i = 0; i < events.size(); ++i) {
    events[i].eventful = i == shown;
    if (i != shown || is_plain(steps[i])) {
      events[i].text += ", in " + call;
    } else if (shown == wait) {
      events[i].text = "waits in " + call;
    } else {
      events[i].text = (resumes || position.callee == nullptr ? "goes on in " : "calls ") + call;
      // Counting references, or tidying up after a thread, is seldom the point.
      events[i].eventful = position.callee != nullptr && !class_of(position).ends_with("_ptr");
    }
  }
}

/// A loop that does the same again is shown for two turns.
void fold_repeats(std::vector<Event>& events) {
  constexpr std::size_t longest_turn = 12;
  std::vector<Event*> shown;
  for (Event& event : events) {
    if (event.eventful) shown.push_back(&event);
  }
  const auto same = [](const Event* one, const Event* other) {
    return std::tie(one->thread, one->text, one->line) ==
           std::tie(other->thread, other->text, other->line);
  };
  for (std::size_t turn = 1; turn <= longest_turn; ++turn) {
    for (std::size_t at = 2 * turn; at + turn <= shown.size();) {
      const auto next = shown.begin() + static_cast<std::ptrdiff_t>(at);
      const auto length = static_cast<std::ptrdiff_t>(turn);
      if (!std::equal(next - length, next + length, next - 2 * length, same)) {
        ++at;
        continue;
      }
      std::for_each(next, next + length, [](Event* event) { event->eventful = false; });
      shown.erase(next, next + length);
    }
  }
}

/// A thread's turn that had a part in the schedule must not vanish.
void show_each_turn(std::vector<Event>& events) {
  for (auto turn = events.begin(); turn != events.end();) {
    const auto end = std::find_if(turn, events.end(),
                                  [&](const Event& event) { return event.thread != turn->thread; });
    const bool matters = turn->preempts || (end != events.end() && end->preempts);
    if (matters && std::ranges::none_of(turn, end, &Event::eventful)) {
      const auto whole = std::find_if(
          turn, end, [](const Event& event) { return !contains(event.text, ", in "); });
      (whole != end ? whole : turn)->eventful = true;
    }
    turn = end;
  }
}

}  // namespace

void fold_calls(checker::Trace& trace, const std::vector<Step>& steps, const Scene& scene) {
  std::map<std::string, Extent> latest_calls;
  for (std::size_t at = 0, end = 1; at < steps.size(); at = end++) {
    const Step& step = steps[at];
    Event& event = trace.events[at];
    const bool resumes =
        std::exchange(latest_calls[event.thread], step.position.call) == step.position.call;
    if (stands_alone(step)) continue;
    if (speaks_for_itself(step.position)) {
      const bool tests_guard =
          step.is({Action::load}) && contains(event.text, "the initialisation of");
      const bool is_inner = step.position.callee != nullptr || is_incidental(step, scene);
      if (tests_guard || (is_plain(step) && is_inner)) event.eventful = false;
    } else if (!step.operation) {
      if (step.position.callee != nullptr) event.text = "waits in " + call_of(step, scene);
    } else {
      while (end < steps.size() && steps[end].operation && !stands_alone(steps[end]) &&
             trace.events[end].thread == event.thread &&
             steps[end].position.call == step.position.call) {
        ++end;
      }
      fold_run({&event, end - at}, {&step, end - at}, resumes, scene);
    }
  }
  fold_repeats(trace.events);
  show_each_turn(trace.events);
}

}  // namespace poolproof::check::story
