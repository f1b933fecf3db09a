#include "walk/state.hpp"

#include <algorithm>
#include <stdexcept>

namespace poolproof::proofs {

State::State(const Parameters& parameters) {
  values[var::core.slot] = parameters.core;
  values[var::max.slot] = parameters.max;
  values[var::capacity.slot] = parameters.capacity;
  values[var::core_timeout.slot] = static_cast<Value>(parameters.core_timeout);
  values[var::resizable.slot] = static_cast<Value>(parameters.resizable);
}

State State::with(const Parameters& parameters) const {
  State other = *this;
  std::copy_n(State(parameters).values.begin(), var::parameters, other.values.begin());
  other.values[var::resized.slot] = 0;
  return other;
}

bool State::can_take(const Step& step, std::size_t thread) const {
  const Stack& stack = threads[thread];
  if (step.from && (stack.empty() || stack.top() != *step.from)) return false;
  if (step.resumes && (stack.depth < 2 || stack.frames[stack.depth - 2U] != *step.resumes)) {
    return false;
  }
  return step.guard.holds(values) && step.allowed.holds(values);
}

State State::after(const Step& step, std::size_t thread, std::size_t child) const {
  State next = *this;
  for (const auto& [variable, value] : step.effects) {
    next.values[variable.slot] = static_cast<Value>(value.evaluate(values));
  }
  const auto pop = [&](Stack& stack) {
    --next.values[stack.top()];
    stack.frames[--stack.depth] = 0;
  };
  const auto push = [&](Stack& stack, Slot location) {
    if (stack.depth == stack.frames.size()) throw std::length_error("calls nest too deeply");
    ++next.values[location];
    stack.frames[stack.depth++] = location;
  };
  Stack& stack = next.threads[thread];
  if (step.from) pop(stack);
  if (step.resumes) pop(stack);
  for (const Slot location : step.to) push(stack, location);
  if (step.starts) push(next.threads.at(child), *step.starts);
  return next;
}

StepIndex::StepIndex(const Table& table) : from_(table.slot_count()) {
  for (const Step& step : table.steps) (step.from ? from_[*step.from] : calls_).push_back(&step);
}

bool StepIndex::at_rest(const State& state) const {
  for (const Stack& stack : state.threads) {
    for (const Step* step : from(stack)) {
      const bool has_caller = !step->resumes || state.values[*step->resumes] > 0;
      if (step->urge == Urge::forced && has_caller && step->guard.holds(state.values)) return false;
    }
  }
  return true;
}

}  // namespace poolproof::proofs
