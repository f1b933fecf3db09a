// Errands on their way from the first process to whichever will run them, and their links on the
// way back.
//
// Invariant: only the process that last changed a box's state touches the rest of it, or else the
// one that the state is meant for.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <span>
#include <vector>

#include "engine/search/by_sets/rule_maker.hpp"
#include "engine/state/pages.hpp"

namespace poolproof::checker::detail {

class Errands {
 public:
  /// `jobs` processes will be kept busy. Until open(), there is room for one errand.
  explicit Errands(int jobs) : boxes_(boxes_a_job * jobs, Sharing::shared) {}
  void open() { count_ = boxes_.size(); }

  // These four are for the first process.
  bool has_room() const { return posted_ < count_; }
  bool empty() const { return posted_ == 0; }

  /// Parts that do not fit are left for a later errand.
  void post(const Errand& errand) {
    const auto is_empty = [](const Box& each) { return each.state == State::empty; };
    Box& box = *std::ranges::find_if(boxes(), is_empty);
    box.core = errand.core;
    box.is_first = errand.is_first;
    box.parts.fill(errand.parts);
    box.tried.fill(errand.tried);
    ++posted_;
    box.state.store(State::posted, std::memory_order_release);
  }

  /// Calls `receive` with the core and the links of each errand that has been run.
  void collect(auto receive) {
    for (Box& box : boxes()) {
      if (box.state.load(std::memory_order_acquire) != State::done) continue;
      receive(box.core, box.links.all());
      box.state.store(State::empty, std::memory_order_relaxed);
      --posted_;
    }
  }

  /// Says whether there was one to run.
  bool run_one(RuleMaker& maker) {
    for (std::size_t tries = 0; tries < count_; ++tries) {
      Box& box = boxes_[next_++ % count_];
      State state = box.state.load(std::memory_order_relaxed);
      if (state != State::posted || !box.state.compare_exchange_strong(state, State::taken))
        continue;
      errand_.core = box.core;
      errand_.is_first = box.is_first;
      errand_.parts.assign(box.parts.all().begin(), box.parts.all().end());
      errand_.tried.assign(box.tried.all().begin(), box.tried.all().end());
      links_.clear();
      maker.run(errand_, links_, room / 2);
      POOLPROOF_INVARIANT(links_.size() <= room);
      box.links.fill(links_);
      box.state.store(State::done, std::memory_order_release);
      return true;
    }
    return false;
  }

 private:
  static constexpr std::size_t boxes_a_job = 8;

  /// A state has fewer than half as many moves.
  static constexpr std::size_t room = 1U << 14U;

  enum class State : std::uint8_t { empty, posted, taken, done };

  template <class T>
  struct List {
    std::size_t count;
    std::array<T, room> items;

    std::span<const T> all() const { return std::span(items).first(count); }
    void fill(std::span<const T> from) {
      count = std::min(from.size(), room);
      std::ranges::copy(from.first(count), items.begin());
    }
  };

  struct alignas(64) Box {
    std::atomic<State> state;
    bool is_first;
    CoreId core;
    List<Place> parts;
    List<Place> tried;
    List<Link> links;
  };

  std::span<Box> boxes() const { return {boxes_.data(), count_}; }

  Pages<Box> boxes_;
  std::size_t count_ = 1;
  std::size_t posted_ = 0;  ///< And not yet collected.
  std::size_t next_ = 0;
  Errand errand_;
  std::vector<Link> links_;
};

}  // namespace poolproof::checker::detail
