// The checker, as a stage for scenarios. pool/play/player.hpp says what each function must do.
#pragma once

#include <string>
#include <string_view>

#include <poolproof/checker/runtime.hpp>

#include "pool/play/player.hpp"

namespace poolproof::harness {

/// What its threads share is read and written only in observed steps, which no reduction moves past
/// each other. It orders none of the pool's memory, so it can hide no race.
class CheckedStage {
 public:
  using StopToken = checker::StopToken;

  static auto atomically(auto function) {
    checker::model::observe();
    return function();
  }

  static auto step(auto function) {
    checker::model::pause();
    return function();
  }

  static void await(auto ready, const StopToken& token) {
    checker::model::await([&] { return ready() || token.peek(); });
  }

  static void enter(scenario::Phase phase) {
    if (phase == scenario::Phase::setup) checker::model::enter(checker::Phase::setup);
    if (phase == scenario::Phase::race) checker::model::enter(checker::Phase::explored);
    if (phase == scenario::Phase::closing) checker::model::enter(checker::Phase::closing);
  }

  void start_client(const std::string& name, auto body) {
    checker::Thread thread = named_thread(name, body);
    clients_ |= scenario::bit(static_cast<std::size_t>(thread.get_id().number));
    thread.detach();
  }
  static void join_clients() {}

  static void await_rest(auto look) {
    checker::model::await_rest();
    look();
  }

  static bool offer_time_out() { return checker::model::offer_time_out(); }
  [[noreturn]] static void refuse(std::string_view message) { checker::model::refuse(message); }

  /// The threads that have not finished, by number.
  [[nodiscard]] scenario::Mask live_clients() const { return live_threads() & clients_; }
  [[nodiscard]] scenario::Mask live_workers() const { return live_threads() & ~clients_; }

 protected:
  static checker::Thread named_thread(const std::string& name, auto body) {
    return checker::Thread([&name, body] {
      checker::Runtime::name_this_thread(name);
      body();
    });
  }

 private:
  /// All but the director.
  static scenario::Mask live_threads() {
    scenario::Mask threads = 0;
    for (int thread = 1; thread < checker::model::thread_count(); ++thread) {
      if (checker::model::state_of(thread) == checker::model::ThreadState::finished) continue;
      threads |= scenario::bit(static_cast<std::size_t>(thread));
    }
    return threads;
  }

  scenario::Mask clients_ = 0;
};

}  // namespace poolproof::harness
