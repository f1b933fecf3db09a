// What is to happen once a future is ready, and the loop that makes it happen.
//
// A continuation that makes another future ready does not call that one's continuations. It adds
// them to the agenda, so a chain of any length needs the stack of one link.
#pragma once

#include <utility>

namespace poolproof::detail {

class Agenda;

/// It waits in one list at a time: a future's, and then an agenda's.
class Continuation {
 public:
  Continuation() = default;
  Continuation(const Continuation&) = delete;
  Continuation& operator=(const Continuation&) = delete;

  /// Called once, with no lock held. It may destroy this object.
  virtual void fire(Agenda& agenda) = 0;

  Continuation* next = nullptr;
  Continuation** place = nullptr;  ///< What points to it in a future's list, until that is ready.

 protected:
  ~Continuation() = default;
};

/// The worker that runs an agenda. It is free while only the library's code stands between it and
/// its next task, so that whoever sees a future ready can count on it.
class Attendant {
 public:
  virtual void mark_free() = 0;
  virtual void unmark_free() = 0;

 protected:
  ~Attendant() = default;
};

/// The continuations that one thread has yet to fire.
class Agenda {
 public:
  Agenda() = default;
  explicit Agenda(Attendant& attendant) : attendant_(&attendant) {}
  Agenda(const Agenda&) = delete;
  Agenda& operator=(const Agenda&) = delete;

  /// Some are left only if a continuation has ended the thread.
  ~Agenda() { run(); }

  /// Takes a future's list, which has the newest first. The oldest fires first.
  void adopt(Continuation* list) {
    while (list != nullptr) {
      Continuation* const older = std::exchange(list->next, first_);
      first_ = std::exchange(list, older);
    }
  }

  void before_result() {
    if (attendant_ != nullptr) attendant_->mark_free();
  }

  void before_user_code() {
    if (attendant_ != nullptr) attendant_->unmark_free();
  }

  void run() {
    while (first_ != nullptr) {
      Continuation* const due = first_;
      first_ = std::exchange(due->next, nullptr);
      due->fire(*this);
    }
  }

 private:
  Continuation* first_ = nullptr;
  Attendant* attendant_ = nullptr;
};

}  // namespace poolproof::detail
