// The witness of poolproof::ThreadPool as it ships, whose runtime takes no notes.
#pragma once

#include <functional>
#include <optional>

#include "pool/play/witness.hpp"

namespace poolproof::shipped {

/// No function of it is inline, and none is instrumented, so it races with nothing and orders
/// nothing. Its first violation ends the execution.
class Onlooker final : public scenario::Witness {
 public:
  /// What a pool at rest says of itself through its public functions. Nothing once it is destroyed.
  using Look = std::function<std::optional<scenario::Rest>()>;

  Onlooker(const scenario::Plan& plan, Look its_look);
  ~Onlooker() override;

  void hear(const scenario::Cue& cue) override;
  void look() override;

  /// At closing's last rest. If a step is blocked, and a failed thread start excuses that, the
  /// execution ends here.
  void judge_blocked();

  /// Once the pool is destroyed and every thread is at rest.
  void judge_end() const;

 private:
  void narrate(const scenario::Cue& cue) const;
  void on_step_begin(const scenario::Step& step);
  void on_step_end(const scenario::PlannedStep& step, scenario::StepResult result);

  const scenario::Plan& plan_;
  const Look look_;
  std::optional<scenario::Rest> rest_;
  int steps_ = 0;  ///< In progress, as are the next.
  int submissions_ = 0;
  bool is_excused_ = false;
  bool is_freed_ = false;
};

}  // namespace poolproof::shipped
