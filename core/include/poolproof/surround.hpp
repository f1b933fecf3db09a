// A scope around a task's run, for Options::wrap_task.
//
//   options.wrap_task = [](poolproof::Task& task) {
//     poolproof::surround(task, [span = current_span()] { return SpanScope(span); });
//   };
#pragma once

#include <concepts>
#include <type_traits>
#include <utility>

#include <poolproof/thread_pool.hpp>

#include <poolproof/detail/stand_in.hpp>

namespace poolproof {
namespace detail {

template <Runtime R, class Enter>
class Surrounded : public StandIn<R> {
 public:
  explicit Surrounded(Enter enter) : enter_(std::move(enter)) {}

  Ending compute(const typename R::StopToken& token, Agenda& agenda) {
    [[maybe_unused]] const auto scope = enter_();
    return StandIn<R>::compute(token, agenda);
  }

 private:
  Enter enter_;
};

}  // namespace detail

/// Has the task call `enter()` as it starts, and destroy the result as it ends. If `enter` throws,
/// the task does not run. Unlike a lambda that calls the task, this hides nothing from the pool:
/// its options, its failure, its cancellation and the reason for a drop all pass through.
/// @check{Surround.HidesNothingFromThePool} @check{Surround.ATaskWhoseScopeFailsDoesNotRun}
/// @check{CheckedHandOff.ASurroundedTaskFreesItsWorkerToo}
template <Runtime R, std::invocable Enter>
  requires std::is_nothrow_destructible_v<std::invoke_result_t<Enter&>>
void surround(BasicTask<R>& task, Enter enter) {
  if (!task) detail::refuse_value("task", "empty", "it must be callable");
  detail::StandIn<R>::replace(task, detail::Surrounded<R, Enter>(std::move(enter)));
}

}  // namespace poolproof
