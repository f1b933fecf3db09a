// Puts an execution into words: general ones first, which the program's Observer may then improve.
//
// Invariant: it changes nothing in the program, so a trace tells the execution that was found.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <poolproof/checker/search.hpp>

#include "engine/machine/store_order.hpp"
#include "engine/semantics/meaning.hpp"

namespace poolproof::checker::detail {

class Narrator {
 public:
  explicit Narrator(const Program& program)
      : observer_(program.narrator ? program.narrator() : nullptr), names_(observer_.get()) {}

  /// This one only passes the operations on.
  explicit Narrator(const Listener& listener) : listener_(&listener) {}

  bool has_words() const { return listener_ == nullptr; }

  void tell(const Operation& operation, Phase phase);
  void note_arrival(int thread) {
    if (observer_ && !silent_) observer_->on_arrival(thread);
  }

  /// These return a violation's message. A deadlock also adds an event for each blocked thread,
  /// and a livelock marks the events of its last `moves`.
  std::string tell_deadlock(const World& world);
  std::string tell_livelock(ThreadSet spinning, std::size_t moves);

  std::string name_of(const void* object, std::size_t size) {
    return observer_ ? observer_->name_of(object, size) : "";
  }
  void name_thread(int thread, std::string_view name) { names_.thread(thread) = name; }
  void note_move() {
    if (!silent_) moves_.push_back(events_.size());
  }
  /// Of one thread, or of none.
  void note_preemption(ThreadSet of) {
    if (!silent_) preempted_[events_.size()] |= of;
  }
  void forget(const void* object) { names_.forget(object); }

  /// Later operations are left out.
  void fall_silent() { silent_ = true; }

  std::vector<Event> take_events();

 private:
  const Listener* listener_ = nullptr;
  std::unique_ptr<Observer> observer_;
  std::vector<Event> events_;
  Names names_;
  StoreOrder stores_;
  std::vector<std::size_t> moves_;              ///< The first event of each.
  std::map<std::size_t, ThreadSet> preempted_;  ///< By the next event.
  bool silent_ = false;
};

}  // namespace poolproof::checker::detail
