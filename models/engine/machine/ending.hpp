// Records what an execution has shown, and ends it.
//
// Invariant: an execution that is cut short leaves a violation, a limit or an error, unless the
// program asked to finish or the execution is to be repeated. Otherwise it would count as a pass.
#pragma once

#include <exception>
#include <string_view>
#include <utility>

#include "engine/machine/merger.hpp"
#include "engine/machine/schedule.hpp"
#include "engine/state/allocator.hpp"
#include "engine/state/fibers.hpp"
#include "engine/state/findings.hpp"

namespace poolproof::checker::detail {

class Ending {
 public:
  Ending(Findings& findings, const Schedule& schedule, Merger& merger, Fibers& fibers)
      : findings_(findings), schedule_(schedule), merger_(merger), fibers_(fibers) {}

  bool reached() const { return reached_; }
  void reach() { reached_ = true; }
  void reset() { reached_ = false; }

  /// Records a violation by the choices so far.
  void record(std::string_view property, std::string_view message) {
    if (!trusted_ || on_trial_) return;
    findings_.add(property, message, schedule_.choices(), schedule_.preemptions());
  }

  void note_limit(std::string_view limit) {
    if (!on_trial_) findings_.note_limit(limit);
  }

  /// The execution may have passed a race unseen, so nothing that it shows counts. See Suspects.
  void distrust() { trusted_ = false; }
  void trust() { trusted_ = true; }
  bool trusted() const { return trusted_; }

  /// See Machine::Trial.
  void set_on_trial(bool on_trial) { on_trial_ = on_trial; }

  /// Leaves the program's thread for good.
  [[noreturn]] void finish() {
    merger_.observe();  // Other threads must get their chance before the end.
    reached_ = true;
    side = Side::checker;
    fibers_.escape();
  }

  /// No exception may cross from a fiber, so an error is kept, and thrown on the search's stack.
  void keep(std::exception_ptr error) { error_ = std::move(error); }
  void rethrow() {
    if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
  }

 private:
  Findings& findings_;
  const Schedule& schedule_;
  Merger& merger_;
  Fibers& fibers_;
  bool reached_ = false;
  bool trusted_ = true;
  bool on_trial_ = false;
  std::exception_ptr error_;
};

}  // namespace poolproof::checker::detail
