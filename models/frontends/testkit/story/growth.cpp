// Finds what keeps the turns of a loop apart, by comparing memory each time that a thread comes
// back to one operation.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include <poolproof/checker/detail/calls.hpp>

#include "frontends/testkit/story.hpp"
#include "frontends/testkit/story/scene.hpp"

namespace poolproof::check::story {
namespace {

using checker::Action;

constexpr std::size_t watched_operations = 400;
constexpr std::size_t compared_bytes = 4096;  ///< Of each object.
constexpr std::size_t fewest_values = 3;

/// The memory at each of the times that a thread was in one chain of calls.
struct Turns {
  struct History {
    Scene::Root root;
    std::vector<std::string> contents;
  };

  Place place;
  std::size_t count = 0;
  std::map<std::pair<std::uintptr_t, std::string>, History> objects;  ///< By address and name.
};

struct Growth {
  Object part;
  Place place;
  std::size_t values = 0;
};

bool holds_time(const Object& part) {
  constexpr std::array types{"time_point<", "duration<", "timespec", "timeval"};
  return std::ranges::any_of(types, [&](auto type) { return part.type.name().starts_with(type); });
}

/// How many values the bytes take, or 0 if they come back to one that they have left.
std::size_t count_values(const Turns::History& history, std::size_t offset, std::size_t size) {
  std::vector<std::string> values;
  for (const std::string& bytes : history.contents) {
    values.push_back(bytes.substr(std::min(offset, bytes.size()), size));
  }
  values.erase(std::unique(values.begin(), values.end()), values.end());
  return std::set(values.begin(), values.end()).size() == values.size() ? values.size() : 0;
}

void add_growths(const Turns& turns, const Objects& objects, std::vector<Growth>& growths) {
  for (const auto& [key, history] : turns.objects) {
    const auto& [object, place] = history.root;
    const std::string& first = history.contents.front();
    const std::string& last = history.contents.back();
    for (std::size_t at = 0; at < std::min(first.size(), last.size()); ++at) {
      if (first[at] == last[at]) continue;
      const Object part = objects.part_at(object, {object.extent.address + at, 1});
      const std::size_t offset = part.extent.address - object.extent.address;
      const std::size_t values = count_values(history, offset, part.extent.size);
      if (values >= fewest_values) {
        growths.push_back({part, place.file.empty() ? turns.place : place, values});
      }
      at = std::max(at, offset + part.extent.size - 1);
    }
  }
}

class Watcher {
 public:
  void hear(const checker::Operation& operation, const Stack& stack) {
    if (operation.action == Action::allocate) ++net_blocks_;
    if (operation.action == Action::deallocate) --net_blocks_;
    scene_.see(stack);
    std::vector<std::uintptr_t> key{std::uintptr_t(operation.thread),
                                    std::uintptr_t(operation.action)};
    for (const Frame& frame : stack) key.push_back(frame.call);
    Turns& turns = turns_[key];
    turns.place = scene_.position_of(stack).place;
    ++turns.count;
    const auto record = [&](const Scene::Root& root) {
      const auto [address, size] = root.object.extent;
      Turns::History& history = turns.objects[{address, root.object.name}];
      history.root = root;
      history.contents.push_back(
          scene_.objects().bytes_at({address, std::min(size, compared_bytes)}));
    };
    const std::vector<Scene::Root> roots = scene_.roots();
    std::ranges::for_each(roots, record);
    scene_.follow(roots, [&](const Object& target) {
      if (target.form != Object::Form::contents) record({target});
      return true;
    });
  }

  [[nodiscard]] std::string verdict() const {
    std::vector<Growth> growths;
    const Turns* busiest = nullptr;
    for (const auto& [key, turns] : turns_) {
      add_growths(turns, scene_.objects(), growths);
      if (turns.place.file.empty()) continue;
      if (busiest == nullptr || turns.count > busiest->count) busiest = &turns;
    }
    const auto in_loop = [](const Place& place) {
      return place.file.empty() ? "in a loop" : "in the loop at " + place.text();
    };
    if (!growths.empty()) {
      // A loop's head usually stands before its body. Memory has the same bytes under many names.
      const Growth& best = *std::ranges::min_element(growths, {}, [](const Growth& growth) {
        return std::tuple(holds_time(growth.part), growth.place.file.empty(),
                          -int(growth.values / 2), growth.part.name.size(), growth.place.line);
      });
      return fmt::format(holds_time(best.part) ? fmt::runtime("`{}` follows the clock {}")
                                               : fmt::runtime("`{}` grows {}"),
                         best.part.name, in_loop(best.place));
    }
    const std::string loop = in_loop(busiest != nullptr ? busiest->place : Place());
    if (net_blocks_ >= int(fewest_values)) return "the heap grows " + loop;
    return "the clock, or memory that no variable leads to, changes " + loop;
  }

 private:
  Scene scene_;
  std::map<std::vector<std::uintptr_t>, Turns> turns_;
  int net_blocks_ = 0;
};

}  // namespace
}  // namespace poolproof::check::story

std::string poolproof::check::detail::growing_variable(const checker::Program& program,
                                                       const checker::Choices& choices) {
  std::size_t left = 0;
  checker::follow(program, choices, [&](const checker::Operation&) { ++left; });
  story::Watcher watcher;
  checker::follow(program, choices, [&](const checker::Operation& operation) {
    if (--left >= story::watched_operations || operation.action == checker::Action::time_out)
      return;
    story::with_stack([&](const story::Stack& stack) { watcher.hear(operation, stack); });
  });
  return watcher.verdict();
}
