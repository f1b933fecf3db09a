#include "frontends/testkit/story.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <memory>
#include <set>
#include <vector>

#include <poolproof/checker/detail/calls.hpp>
#include <poolproof/checker/detail/remarks.hpp>
#include <poolproof/checker/model.hpp>

#include "counterexample/counterexample.hpp"
#include "support/symbols.hpp"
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

constexpr std::size_t story_width = 100;

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

/// Whether the file is neither ours nor the standard library's.
bool is_users(std::string_view file) {
  constexpr std::array folders{"/include/c++/",      "/include/poolproof/", "/include/gtest/",
                               "/include/relacy/",   "/models/engine/",     "/models/support/",
                               "/models/frontends/", "/models/pool/"};
  if (contains(file, "/tests/") && !contains(file, "/include/")) return true;
  return !file.empty() &&
         std::ranges::none_of(folders, [&](const char* folder) { return contains(file, folder); });
}

bool is_pools(std::string_view file) {
  return contains(file, "/include/poolproof/") && !contains(file, "/include/poolproof/check");
}

/// Where a thread was at one operation.
struct Sighting {
  std::string thread;
  std::size_t event = 0;              ///< The index of its own event, or else of the next.
  Place place;                        ///< To show if none of the calls is the user's.
  std::vector<std::uintptr_t> calls;  ///< The innermost first.
};

/// What outlives the narrator, which the checker owns.
struct Told {
  std::size_t events = 0;
  std::vector<Sighting> sightings;
  std::map<std::uint64_t, std::string> names;   ///< By the thread's number.
  std::map<std::size_t, std::uint64_t> spawns;  ///< The thread that each such event starts.
};

class Narrator : public checker::Observer {
 public:
  explicit Narrator(Told& told) : told_(told) {}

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
    if (operation.action == Action::spawn) told_.spawns[told_.events] = operation.after;
    if (operation.action != Action::time_out) sight(event);  // That may be on another stack.
    if (event.text.empty()) return;
    poolproof_steps = ++told_.events;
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
    if (action == Action::wait) event.text += ", in the pool";
    event.eventful = action == Action::wait || action == Action::wake ||
                     action == Action::time_out || action == Action::join;
  }

  /// std::unique_lock, an operator and the pool cannot pass on their caller's line.
  void sight(const Event& event) {
    Sighting& sighting = told_.sightings.emplace_back(Sighting{event.thread, told_.events});
    const bool on_users_line = is_users(event.file);
    if (on_users_line || is_pools(event.file)) sighting.place = {event.file, event.line};
    if (!on_users_line) sighting.calls = calls_in_progress();
  }

  Told& told_;
};

/// An event with no sighting is a time-out, or a thread blocked in a deadlock. It stands where its
/// thread was last seen.
void locate_events(checker::Trace& trace, const Told& told) {
  std::set<std::uintptr_t> calls;
  for (const Sighting& each : told.sightings) calls.insert(each.calls.begin(), each.calls.end());
  std::map<std::uintptr_t, Place> places;
  for (const auto& [call, chain] : places_of(calls)) {
    for (const Place& place : chain) {
      if (place.line > 0 && is_users(place.file)) places.emplace(call, place);
    }
  }

  std::map<std::string, Place> latest;
  auto next = told.sightings.begin();
  for (std::size_t index = 0; index < trace.events.size(); ++index) {
    for (; next != told.sightings.end() && next->event <= index; ++next) {
      const auto call =
          std::ranges::find_if(next->calls, [&](auto at) { return places.contains(at); });
      latest[next->thread] = call != next->calls.end() ? places.at(*call) : next->place;
    }
    Event& event = trace.events[index];
    if (is_users(event.file)) continue;
    event.file = latest[event.thread].file;
    event.line = latest[event.thread].line;
  }
}

/// A pool's thread takes its name only once it runs.
void name_started_threads(checker::Trace& trace, const Told& told) {
  for (const auto& [index, thread] : told.spawns) {
    if (told.names.contains(thread)) trace.events[index].text = "starts " + told.names.at(thread);
  }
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
  program.narrator = [&] { return std::make_unique<Narrator>(told); };
  checker::Trace trace = checker::replay(program, choices, property);
  locate_events(trace, told);
  name_started_threads(trace, told);
  const std::string details = take_details(trace.message);
  return {trace, fmt::format(
                     "A schedule with {}{}:\n\n{}{}", counted(trace.preemptions, "preemption"),
                     trace.preemptions > 0 ? " (*)" : "",
                     report::counterexample(trace, report::Steps::eventful, story_width), details)};
}

std::string detail::growing_variable(const checker::Program&, const checker::Choices&) {
  return "something changes at each turn of a loop";
}

}  // namespace poolproof::check
