// What the executions so far have shown of how a program uses its atomics. The weak memory model
// keeps only what these say that some thread could come to need. This is the reduction "habits".
//
// Invariant: habits are only ever added, each before the first operation that has it, and lessons()
// counts those that change what is kept. A pass during which it rises must be repeated.
#pragma once

#include <cstdint>
#include <unordered_map>

#include "engine/state/world.hpp"

namespace poolproof::checker::detail {

class Habits {
 public:
  /// Of the whole program.
  enum Trait : std::uint32_t {
    relaxes = 1,  ///< Some read of an atomic does not acquire, or some write does not release.
    fences = 2,   ///< It has a seq_cst fence.
    lingers = 4,  ///< It has read so many old stores on one path that it may never stop.
    anything = 8  ///< Every thread is taken to use every atomic in every way.
  };

  /// How many atomics, of those with both seq_cst and weaker accesses, are told apart.
  static constexpr int most_mixed = 4;

  /// Of one atomic.
  struct Uses {
    ThreadSet loaders = 0;  ///< A compare-and-set is a load too.
    ThreadSet storers = 0;
    ThreadSet modifiers = 0;
    std::uint8_t sequential = 0;  ///< These three are 0 or 1.
    std::uint8_t weaker = 0;
    std::uint8_t shared = 0;
    std::uint8_t mixed = 0;  ///< Which of the mixed atomics it is, counted from 1, or 0.

    bool operator==(const Uses&) const = default;
  };

  std::uint64_t lessons() const { return lessons_; }
  bool has(Trait trait) const { return (traits & trait) != 0; }
  void learn(std::uint32_t more);
  void learn(Offset atomic, Uses more);
  void absorb(const Habits& other);

  Uses uses_of(Offset atomic) const;

  /// The threads to which an atomic's old stores may matter.
  ThreadSet latecomers(const Uses& uses) const;

  std::uint32_t traits = 0;
  std::unordered_map<Offset, Uses> atomics;

 private:
  int mixed_count_ = 0;
  std::uint64_t lessons_ = 0;
};

}  // namespace poolproof::checker::detail
