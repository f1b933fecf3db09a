// The continuations behind when_all and when_any.
#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include <poolproof/detail/pledge.hpp>

namespace poolproof::detail {

/// What a tuple has for a future of T.
template <class T>
using Element = std::conditional_t<std::is_void_v<T>, std::monostate, T>;

template <Runtime R, class T>
Element<T> take_element(BasicFuture<R, T>& future) {
  if constexpr (std::is_void_v<T>) {
    future.get();
    return {};
  } else {
    return future.get();
  }
}

/// Waits for each future in turn, so no two threads ever share it. `Collect` owns the futures.
template <Runtime R, class Collect>
class All final : public Continuation {
  using Value = std::invoke_result_t<Collect&>;

 public:
  static BasicFuture<R, Value> make(std::vector<Completion<R>*> awaited, Collect collect) {
    auto* const all = new All(std::move(awaited), std::move(collect));
    BasicFuture<R, Value> result = all->pledge_.future();
    fire_now(*all);
    return result;
  }

  void fire(Agenda& agenda) override {
    while (ready_ < awaited_.size()) {
      Completion<R>& future = *awaited_[ready_++];
      if (future.attach(*this)) return;
    }
    std::unique_ptr<All> self(this);
    if (pledge_.state().begin()) pledge_.fill([this] { return collect_(); });
    conclude(std::move(self), pledge_, agenda);
  }

 private:
  All(std::vector<Completion<R>*> awaited, Collect collect)
      : awaited_(std::move(awaited)), collect_(std::move(collect)) {}

  Pledge<R, Value> pledge_;
  std::vector<Completion<R>*> awaited_;
  Collect collect_;
  std::size_t ready_ = 0;
};

/// Has a lane on each future. Once one has fired, the others are detached: a future that outlives
/// many races, such as a signal to stop, must not keep them all.
template <Runtime R, class T, class Value>
class Race {
 public:
  static BasicFuture<R, Value> make(std::vector<BasicFuture<R, T>> futures) {
    const Shared<Race> race(new Race(std::move(futures)));
    BasicFuture<R, Value> result = race->pledge_.future();
    race->start();
    return result;
  }

  Count<R> owners;  ///< make(), and each lane that is attached or has yet to fire.

 private:
  struct Lane final : Continuation {
    void fire(Agenda& agenda) override {
      const Shared<Race> held = std::move(race);
      held->finish(*this, agenda);
    }

    Completion<R>* awaited = nullptr;
    Shared<Race> race;
  };

  explicit Race(std::vector<BasicFuture<R, T>> futures)
      : futures_(std::move(futures)), lanes_(futures_.size()) {
    for (std::size_t index = 0; index < lanes_.size(); ++index) {
      lanes_[index].awaited = &Futures::state_of(futures_[index]);
    }
  }

  void start() {
    for (Lane& lane : lanes_) {
      lane.race = Shared<Race>(this);
      if (lane.awaited->attach(lane)) continue;
      fire_now(lane);
      break;
    }
    // The winner may have passed a lane before it was attached.
    if (decided_.load()) clear_lanes();
  }

  void finish(Lane& lane, Agenda& agenda) {
    if (decided_.exchange(true)) return;
    clear_lanes();
    const auto index = static_cast<std::size_t>(&lane - lanes_.data());
    if (pledge_.state().begin()) pledge_.fill([&] { return take(index); });
    pledge_.keep(agenda);
  }

  Value take(std::size_t index) {
    if constexpr (std::is_void_v<T>) {
      futures_[index].get();
      return {index};
    } else {
      return {index, futures_[index].get()};
    }
  }

  void clear_lanes() {
    for (Lane& lane : lanes_) {
      if (lane.awaited->detach(lane)) lane.race = {};
    }
  }

  Pledge<R, Value> pledge_;
  std::vector<BasicFuture<R, T>> futures_;
  std::vector<Lane> lanes_;
  typename R::template Atomic<bool> decided_{false};
};

}  // namespace poolproof::detail
