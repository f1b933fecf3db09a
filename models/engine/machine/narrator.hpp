// Puts an execution into words: general ones first, which the program's Observer may then improve.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <poolproof/checker/search.hpp>

#include "engine/state/world.hpp"

namespace poolproof::checker::detail {

class Narrator {
 public:
  explicit Narrator(const Program& program);

  /// This one only passes the operations on.
  explicit Narrator(const Listener& listener) : listener_(&listener) {}

  void tell(const Operation& operation, Phase phase);

  /// These return a violation's message. A deadlock also adds an event for each blocked thread.
  std::string tell_deadlock(const World& world);
  std::string tell_livelock(ThreadSet spinning) const;

  void name_thread(int thread, std::string_view name) { names_[thread] = name; }
  void note_preemption() { preempted_ = true; }
  void forget(const void* object) { objects_.erase(object); }

  /// Later operations are left out.
  void fall_silent() { silent_ = true; }

  std::vector<Event> take_events() { return std::move(events_); }

 private:
  std::string describe(const Operation& operation);
  std::string describe_atomic(const Operation& operation);
  std::string describe_block(const Request& request);
  std::string name_of(const void* object, const std::string& kind);
  std::string list(ThreadSet threads) const;

  const Listener* listener_ = nullptr;
  std::unique_ptr<Observer> observer_;
  std::vector<Event> events_;
  std::array<std::string, max_threads> names_;
  std::map<const void*, std::string> objects_;
  std::map<std::uint64_t, std::size_t> addresses_;
  std::map<std::string, int> counts_;
  bool preempted_ = false;
  bool silent_ = false;
};

}  // namespace poolproof::checker::detail
