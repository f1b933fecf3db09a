#include "frontends/testkit/story.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <memory>
#include <vector>

#include <poolproof/checker/detail/calls.hpp>
#include <poolproof/checker/detail/remarks.hpp>
#include <poolproof/checker/model.hpp>

#include "counterexample/counterexample.hpp"
#include "frontends/testkit/story/steps.hpp"
#include "support/table.hpp"
#include "support/text.hpp"

// For gdb. A replay calls the function just after each numbered step, on that thread's stack. The
// number is no parameter, because gdb may stop before a parameter is in its place.
extern "C" {
volatile std::size_t poolproof_steps = 0;
[[gnu::noinline]] void poolproof_step() { asm volatile(""); }
}

namespace poolproof::check {
namespace {

using checker::Action;
using checker::Event;
using checker::Operation;
using checker::detail::marks;
using checker::detail::pointer_of;
using checker::detail::word_of;
using story::is_pools;
using story::is_users;

constexpr std::size_t story_width = 100;

/// What outlives the narrator, which the checker owns.
struct Told {
  story::Scene scene;
  std::vector<story::Step> steps;
  std::map<int, std::string> names;   ///< Of the threads.
  std::map<int, story::Step> latest;  ///< Where each thread was last seen.
  std::vector<story::Mention> blanks;

  /// A thread that has taken no step still has the engine's name for it.
  [[nodiscard]] int number_of(const std::string& thread) const {
    for (const auto& [number, name] : names) {
      if (name == thread) return number;
    }
    return std::atoi(thread.c_str() + thread.rfind(' ') + 1);
  }
};

/// Stands in a text for a block, whose best name is known only at the end.
std::string blank(std::size_t index) { return fmt::format("\x01{}\x02", index); }

void fill_blanks(std::string& text, const Told& told) {
  for (std::size_t at = 0; (at = text.find('\x01', at)) != std::string::npos; ++at) {
    const std::size_t index = std::strtoul(&text[at + 1], nullptr, 10);
    if (index >= told.blanks.size() || !text.substr(at).starts_with(blank(index))) continue;
    text.replace(at, blank(index).size(), told.scene.name_of(told.blanks[index]));
  }
}

class Narrator : public checker::Observer {
 public:
  Narrator(Told& told, bool is_native) : told_(told), is_native_(is_native) {}

  std::string name_of(const void* object, std::size_t size) override {
    story::Mention mention;
    story::with_stack([&](const story::Stack& stack) {
      told_.scene.see(stack);
      mention = told_.scene.mention({word_of(object), size});
    });
    if (mention.block == nullptr && !mention.object) return "";
    told_.blanks.push_back(mention);
    return blank(told_.blanks.size() - 1);
  }

  void on_arrival(int thread) override {
    story::with_stack([&](const story::Stack& stack) { sight(thread, stack); });
  }

  void on_operation(const Operation& operation, Event& event) override {
    if (operation.action == Action::remark) {
      reword_remark(operation, event);
    } else if (is_pools(event.file)) {
      reword_pool_step(operation, event);
    } else if (operation.action == Action::pause) {
      event.text = "yields";
      event.eventful = is_users(event.file);
    }
    told_.names[operation.thread] = event.thread;
    story::with_stack([&](const story::Stack& stack) { record(operation, event, stack); });
    if (event.text.empty()) return;
    poolproof_steps = told_.steps.size();
    poolproof_step();
  }

 private:
  static void reword_remark(const Operation& operation, Event& event) {
    event.eventful = true;
    if (operation.object == &marks.note) {
      event.text.assign(pointer_of<const char>(operation.before), operation.after);
    } else if (operation.object == &marks.failure) {
      event.text = "fails an assertion";
      event.file = pointer_of<const char>(operation.before);
      event.line = static_cast<int>(operation.after);
    } else {
      event.text.clear();
    }
  }

  static void reword_pool_step(const Operation& operation, Event& event) {
    const Action action = operation.action;
    if (action == Action::wait) event.text = "waits in the pool";
    event.eventful = action == Action::wait || action == Action::wake ||
                     action == Action::time_out || action == Action::join;
  }

  void sight(int thread, const story::Stack& stack) {
    told_.scene.see(stack);
    story::Step& step = told_.latest[thread] = {.position = told_.scene.position_of(stack)};
    if (const std::uintptr_t object = step.position.callees_object; object != 0 && is_native_) {
      const std::size_t size = step.position.callees_class.number(DW_AT_byte_size).value_or(0);
      step.callees_object = told_.scene.mention({object, size});
    }
  }

  void record(const Operation& operation, const Event& event, const story::Stack& stack) {
    // A time-out may be told on another thread's stack.
    if (operation.action != Action::time_out) sight(operation.thread, stack);
    story::Step& latest = told_.latest[operation.thread];
    // A checked type knows its caller's line with no debugging information.
    if (is_users(event.file) || (is_pools(event.file) && latest.position.place.file.empty())) {
      latest.position.place = {event.file, event.line};
    }
    if (event.text.empty()) return;
    story::Step& step = told_.steps.emplace_back(latest);
    step.operation = operation;
    const story::Extent extent{word_of(operation.object), std::max(operation.size, 1U)};
    if (operation.action == Action::allocate) told_.scene.allocate(extent, step.position);
    if (is_native_ && operation.object != nullptr && operation.action != Action::remark) {
      step.object = told_.scene.mention(extent);
    }
  }

  Told& told_;
  bool is_native_;
};

bool is_failure(const story::Step& step) {
  return step.is({Action::remark}) && step.operation->object == &marks.failure;
}

/// To report a failure takes blocks and accesses, which are no part of it.
void drop_reporting(checker::Trace& trace, Told& told) {
  if (trace.property != "assertion" && trace.property != "exception") return;
  const bool has_failed = std::ranges::any_of(told.steps, is_failure);
  const auto reports = [&](const story::Step& step) {
    return has_failed ? !is_failure(step) : step.is({Action::allocate, Action::deallocate});
  };
  while (!told.steps.empty() && reports(told.steps.back())) {
    told.steps.pop_back();
    trace.events.pop_back();
  }
}

/// An event with no step is that of a thread in a deadlock, which stands where it was last seen.
void place_events(checker::Trace& trace, Told& told) {
  for (std::size_t index = 0; index < trace.events.size(); ++index) {
    Event& event = trace.events[index];
    if (index == told.steps.size()) told.steps.push_back(told.latest[told.number_of(event.thread)]);
    const story::Step& step = told.steps[index];
    if (!is_users(event.file)) {
      event.file = step.position.place.file;
      event.line = step.position.place.line;
    }
    // A pool's thread takes its name only once it runs.
    if (step.is({Action::spawn}) && told.names.contains(step.operation->after)) {
      event.text = "starts " + told.names.at(step.operation->after);
    }
    fill_blanks(event.text, told);
  }
  fill_blanks(trace.message, told);
}

/// Gives each blocked thread's clause the words and the line that its event has come to have.
void reword_deadlock(checker::Trace& trace, const std::vector<Event>& original, const Told& told) {
  for (std::size_t index = 0; index < original.size(); ++index) {
    const Event& event = trace.events[index];
    const std::string clause = event.thread + ' ' + original[index].text;
    const std::size_t at = trace.message.find(clause);
    if (told.steps[index].operation || at == std::string::npos) continue;
    const std::string place = event.file.empty() ? "" : " (" + report::place_of(event) + ')';
    trace.message.replace(at, clause.size(), event.thread + ' ' + event.text + place);
  }
}

/// A failed condition stays in the message, which is all that a saved trace has.
void join_condition(std::string& message) {
  const std::size_t cut = message.find('\n');
  const bool has_two_lines = cut != std::string::npos && cut == message.rfind('\n');
  if (!has_two_lines || message.ends_with('\n')) return;
  message = message.substr(0, cut) + ": " + printable(message.substr(cut + 1));
}

/// Cuts a message after its first line, and returns the rest, indented.
std::string take_details(std::string& message) {
  std::string details;
  for (std::size_t cut = 0; (cut = message.rfind('\n')) != std::string::npos; message.resize(cut)) {
    const std::string line = printable(message.substr(cut + 1));
    if (!line.empty()) details.insert(0, "    " + line + '\n');
  }
  return details;
}

}  // namespace

void note(std::string_view text, Where where) { checker::detail::note(text, where); }

void detail::fail_assertion(const char* file, int line, std::string_view message) {
  checker::model::remark(&marks.failure, word_of(file), line);
  checker::detail::fail("assertion", fmt::format("{}:{}\n{}", file, line, message));
}

detail::Story detail::tell(checker::Program program, const checker::Choices& choices,
                           const std::string& property) {
  Told told;
  program.narrator = [&] { return std::make_unique<Narrator>(told, program.native != nullptr); };
  checker::Trace trace = checker::replay(program, choices, property);
  drop_reporting(trace, told);
  place_events(trace, told);
  const std::vector<Event> unfolded = trace.events;
  if (program.native != nullptr) {
    story::fold_calls(trace, told.steps, told.scene);
    story::tell_both_sides(trace, told.steps, told.scene);
    join_condition(trace.message);
  }
  reword_deadlock(trace, unfolded, told);
  const std::string details = take_details(trace.message);
  return {trace, fmt::format(
                     "A schedule with {}{}:\n\n{}{}", counted(trace.preemptions, "preemption"),
                     trace.preemptions > 0 ? " (*)" : "",
                     report::counterexample(trace, report::Steps::eventful, story_width), details)};
}

std::string detail::users_line() {
  std::string line;
  story::with_stack(
      [&](const story::Stack& stack) { line = story::Scene().position_of(stack).place.text(); });
  return line;
}

}  // namespace poolproof::check
