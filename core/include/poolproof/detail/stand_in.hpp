// The base of a callable that takes a task's place, and passes on all that the pool does to one.
#pragma once

#include <utility>

#include <poolproof/task.hpp>

namespace poolproof::detail {

/// The derived class has a `compute` that calls this one's.
template <Runtime R>
class StandIn : public HasHalves {
 public:
  /// The memory comes first, so that a failure leaves the task as it was.
  template <class Derived>
  static void replace(BasicTask<R>& task, Derived stand_in) {
    BasicTask<R> wrapper(std::move(stand_in), {task.priority(), task.tag()});
    wrapper.template target<Derived>()->task_ = std::move(task);
    task = std::move(wrapper);
  }

  Ending compute(const typename R::StopToken& token, Agenda& agenda) {
    return task_.compute(token, agenda);
  }
  Ending publish(Agenda& agenda) { return task_.publish(agenda); }
  void drop(DropReason reason) noexcept { task_.reset(reason); }
  bool is_cancelled() { return task_.is_cancelled(); }

 private:
  BasicTask<R> task_;
};

}  // namespace poolproof::detail
