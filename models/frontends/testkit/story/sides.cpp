#include <fmt/core.h>

#include <utility>

#include "frontends/testkit/story/steps.hpp"

namespace poolproof::check::story {
namespace {

using checker::Action;

bool only_reads(const Step& step) {
  return step.is({Action::read, Action::load}) ||
         (step.is({Action::compare}) && !step.operation->succeeded);
}

std::string verb_of(const Step& step) {
  if (step.is({Action::deallocate})) return "frees";
  if (step.is({Action::allocate})) return "allocates";
  if (step.is({Action::read, Action::load})) return "reads";
  return step.is({Action::write, Action::store, Action::modify}) ? "writes" : "uses";
}

std::string at_line(const Step& step) {
  return step.position.place.file.empty() ? "" : " at " + step.position.place.text();
}

/// The index of the latest step before `end` that passes the test, or `end`.
template <class Test>
std::size_t latest(const std::vector<Step>& steps, std::size_t end, Test test) {
  for (std::size_t index = end; index-- > 0;) {
    if (steps[index].operation && test(steps[index])) return index;
  }
  return end;
}

class Sides {
 public:
  Sides(checker::Trace& trace, const std::vector<Step>& steps, const Scene& scene)
      : trace_(trace), steps_(steps), scene_(scene) {}

  void tell_race() {
    const checker::Operation& race = *steps_.back().operation;
    const auto by = [byte = steps_.back().object.extent.address](std::uint64_t thread) {
      return [=](const Step& step) {
        return std::cmp_equal(step.operation->thread, thread) && step.object.extent.covers(byte);
      };
    };
    const std::size_t second = latest(steps_, steps_.size() - 1, by(race.thread));
    const std::size_t first = latest(steps_, second, [&](const Step& step) {
      const bool is_plain = step.is({Action::read, Action::write, Action::allocate});
      return by(race.before)(step) && only_reads(step) == (race.after == 0) &&
             (is_plain || race.succeeded);
    });
    if (first == second || second == steps_.size() - 1) return;
    // Of a whole block and one member, the member says more.
    const bool is_narrower = steps_[first].object.extent.size < steps_[second].object.extent.size;
    trace_.message = fmt::format(
        "{} {} {}{}, and {} {} it{}, with nothing to order the two.", show(first),
        verb_of(steps_[first]), subject(steps_[is_narrower ? first : second]),
        at_line(steps_[first]), show(second), verb_of(steps_[second]), at_line(steps_[second]));
    trace_.events.back().text = fmt::format("races with step {}", first + 1);
  }

  void tell_late_use() {
    const std::size_t use = steps_.size() - 1;
    const Block* const block = steps_[use].object.block;
    const std::size_t release = latest(steps_, use, [&](const Step& step) {
      return step.is({Action::deallocate}) && step.object.block == block;
    });
    if (block == nullptr || release == use) return;
    trace_.message = fmt::format("{} {} {}{}, after {} freed it{}.", show(use),
                                 verb_of(steps_[use]), subject(steps_[use]), at_line(steps_[use]),
                                 show(release), at_line(steps_[release]));
  }

 private:
  /// Keeps a step from being folded away, and returns its thread.
  std::string show(std::size_t index) {
    trace_.events[index].eventful = true;
    return trace_.events[index].thread;
  }

  [[nodiscard]] std::string subject(const Step& step) const {
    const std::string name = scene_.name_of(step.object);
    if (name.empty()) return "some memory";
    return contains(name, " ") ? name : '`' + name + '`';
  }

  checker::Trace& trace_;
  const std::vector<Step>& steps_;
  const Scene& scene_;
};

}  // namespace

void tell_both_sides(checker::Trace& trace, const std::vector<Step>& steps, const Scene& scene) {
  if (steps.empty() || !steps.back().operation) return;
  Sides sides(trace, steps, scene);
  if (steps.back().is({Action::race})) {
    sides.tell_race();
  } else if (trace.property == "data-race") {
    sides.tell_late_use();
  }
}

}  // namespace poolproof::check::story
