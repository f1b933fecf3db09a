// The witness of a black box. It judges only what the adapter's contract promises.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <poolproof/check/adapter.hpp>

#include "pool/play/witness.hpp"

namespace poolproof::check::detail {

/// Its first violation ends the execution. What it remembers changes only in observed steps.
class Outsider : public scenario::Witness {
 public:
  Outsider(const scenario::Plan& plan, const Offers& offers);

  void hear(const scenario::Cue& cue) override;

  /// What a `shutdown_now` said of how many tasks it dropped.
  void on_dropped(std::optional<std::size_t> count);

  /// Once the pool has gone, and every call has returned.
  void judge_drops() const;

 private:
  using Mask = scenario::Mask;

  struct TaskState {
    Mask out_of_queue = 0;  ///< During its submission: the tasks that had started or been refused.
    std::uint8_t cancels = 0;  ///< In progress.
  };

  [[nodiscard]] std::string word(const scenario::Cue& cue) const;
  void on_step_begin(const scenario::PlannedStep& step);
  void before_step_end(const scenario::Cue& cue);
  void after_step_end(const scenario::Cue& cue);
  void on_cancel_end(std::size_t task, bool dropped);

  /// The tasks that the pool may have dropped, though it has not said so.
  [[nodiscard]] Mask in_doubt() const;

  /// The pool has shown that it no longer holds these. Those in doubt must now never start.
  void write_off(Mask tasks);

  [[nodiscard]] bool may_have_been_full(std::size_t task) const;
  void judge_rest() const;
  void judge_room(Mask waiting, int capacity) const;

  const scenario::Plan& plan_;
  const Offers& offers_;
  std::vector<TaskState> tasks_;
  std::vector<Mask> accepted_before_;  ///< By step, during an `await-idle`.
  Mask given_ = 0;                     ///< Their submissions have begun.
  bool shutdown_began_ = false;

  int stops_ = 0;                           ///< Calls of `shutdown_now` in progress.
  Mask stoppable_ = 0;                      ///< Given before one of them returned.
  std::optional<std::size_t> dropped_ = 0;  ///< By all of them, if the pool says.

  int resizes_ = 0;      ///< In progress.
  int least_size_;       ///< That the pool may have now.
  int least_asked_ = 0;  ///< By the resizes that overlap. Any of them may take effect last.
};

}  // namespace poolproof::check::detail
