// One concrete state of a table, and the taking of steps from it. Unlike the proof, this knows each
// thread's stack, so a function returns to the caller that called it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "model/table.hpp"

namespace poolproof::proofs {

struct Parameters {
  Value core = 0;
  Value max = 1;
  Value capacity = 1;
  bool core_timeout = false;
  bool resizable = false;
};

/// Where one thread stands, above the callers that it will return to.
struct Stack {
  std::array<Slot, 15> frames{};
  std::uint8_t depth = 0;

  [[nodiscard]] bool empty() const { return depth == 0; }
  [[nodiscard]] Slot top() const { return frames[depth - 1U]; }
  bool operator==(const Stack&) const = default;
};

struct State {
  static constexpr std::size_t most_threads = 24;

  explicit State(const Parameters& parameters);

  /// The same state, in a pool that was made with these parameters.
  [[nodiscard]] State with(const Parameters& parameters) const;

  [[nodiscard]] bool can_take(const Step& step, std::size_t thread) const;

  /// A thread that the step starts is given the stack `child`. Throws std::length_error if calls
  /// nest too deeply.
  [[nodiscard]] State after(const Step& step, std::size_t thread, std::size_t child) const;

  bool operator==(const State&) const = default;

  std::array<Value, 256> values{};  ///< By Slot.
  std::array<Stack, most_threads> threads{};
};

/// A table's steps, by the location that they leave.
class StepIndex {
 public:
  explicit StepIndex(const Table& table);

  [[nodiscard]] std::span<const Step* const> calls() const { return calls_; }
  [[nodiscard]] std::span<const Step* const> from(const Stack& stack) const {
    return stack.empty() ? std::span<const Step* const>() : from_[stack.top()];
  }

  /// The value of Table::at_rest(), from only the steps that have a thread to take them.
  [[nodiscard]] bool at_rest(const State& state) const;

 private:
  std::vector<const Step*> calls_;
  std::vector<std::vector<const Step*>> from_;
};

}  // namespace poolproof::proofs
