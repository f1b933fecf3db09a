// Stock Relacy, as a stage for scenarios. pool/play/player.hpp and pool/harness/insider.hpp say
// what each function must do.
#pragma once

#include <string>

#include "pool/harness/inspector.hpp"
#include "pool/play/monitor.hpp"
#include "pool/play/player.hpp"
#include "stock/runtime.hpp"

namespace poolproof::relacy {

struct PoolRuntime : stock::Runtime {
  static constexpr bool can_peek = true;

  static void note(const detail::Note& note, stock::Where where = stock::Where::current());
};

/// Relacy switches threads only at a step, so what the stage's threads share needs no lock. It
/// orders none of the pool's memory, so it can hide no race.
class Stage {
 public:
  using Runtime = PoolRuntime;
  using StopToken = stock::StopToken;

  static auto atomically(auto function) { return function(); }

  static auto step(auto function) {
    stock::pause();
    return function();
  }

  static void await(auto ready, const StopToken& token) {
    stock::await([&] { return ready() || token.peek(); });
  }

  static void enter(scenario::Phase phase) {
    if (phase == scenario::Phase::setup) stock::enter(checker::Phase::setup);
    if (phase == scenario::Phase::race) stock::enter(checker::Phase::explored);
    if (phase == scenario::Phase::closing) stock::enter(checker::Phase::closing);
  }

  void start_client(const std::string& name, auto body) {
    stock::Thread thread([&name, body] {
      stock::name_this_thread(name);
      body();
    });
    clients_ |= scenario::bit(static_cast<std::size_t>(thread.get_id().number));
    thread.detach();
  }
  static void join_clients() {}

  static void await_rest(auto look) {
    stock::await_rest();
    look();
  }

  [[nodiscard]] scenario::Mask live_clients() const { return live_threads() & clients_; }
  [[nodiscard]] scenario::Mask live_workers() const { return live_threads() & ~clients_; }

  static void*& context() {
    static void* insider = nullptr;
    return insider;
  }

  /// Relacy has no reduction to hold back.
  static void observe() {}
  static void anchor(const void* /*object*/) {}

  static scenario::ThreadNotes& own_notes() {
    return notes.at(std::size_t(stock::current_thread()));
  }
  static void for_all_notes(auto visit) { std::ranges::for_each(notes, visit); }

  static void watch(const stock::Object* atomic, void (*watcher)(const checker::Operation&)) {
    stock::watch(*atomic, watcher);
  }

  [[noreturn]] static void refuse(std::string_view message) { stock::refuse(message); }

  static constexpr auto known_thread = stock::current_thread;
  static constexpr auto finish = stock::finish;
  static constexpr auto offer_time_out = stock::offer_time_out;
  static constexpr auto pause = stock::pause;
  static constexpr auto record_outcome = stock::record_outcome;
  static constexpr auto remark = stock::remark;
  static constexpr auto violate = stock::violate;

 private:
  /// All but the director.
  static scenario::Mask live_threads() { return stock::unfinished_threads() & ~scenario::bit(0); }

  static inline std::array<scenario::ThreadNotes, 32> notes;  ///< Insider clears them at the start.
  scenario::Mask clients_ = 0;
};

}  // namespace poolproof::relacy
