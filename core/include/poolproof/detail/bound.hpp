// A callable and its arguments, as one task.
#pragma once

#include <concepts>
#include <functional>
#include <type_traits>
#include <utility>

#include <poolproof/task.hpp>

namespace poolproof::detail {

template <class R, class F, class... Arguments>
concept TakesTokenFirst =
    std::invocable<std::decay_t<F>, const typename R::StopToken&, std::decay_t<Arguments>...>;

/// A lone TaskOptions is the task's own, and no argument.
template <class... Arguments>
concept AreArguments = sizeof...(Arguments) > 1 ||
                       (!std::convertible_to<Arguments, TaskOptions> || ...);

template <class R, class F, class... Arguments>
concept Bindable =
    AreArguments<Arguments...> && (std::invocable<std::decay_t<F>, std::decay_t<Arguments>...> ||
                                   TakesTokenFirst<R, F, Arguments...>);

/// The result is called once, so it moves what it holds into the call. A callable that can do
/// without a token gets none, and its future then needs no stop state.
template <class R, class F, class... Arguments>
auto bind(F&& callable, Arguments&&... arguments) {
  if constexpr (!std::is_function_v<std::remove_reference_t<F>>) require_target(callable);
  if constexpr (std::invocable<std::decay_t<F>, std::decay_t<Arguments>...>) {
    return [own = std::forward<F>(callable),
            ... held = std::forward<Arguments>(arguments)]() mutable -> decltype(auto) {
      return std::invoke(std::move(own), std::move(held)...);
    };
  } else {
    return [own = std::forward<F>(callable), ... held = std::forward<Arguments>(arguments)](
               const typename R::StopToken& token) mutable -> decltype(auto) {
      return std::invoke(std::move(own), token, std::move(held)...);
    };
  }
}

}  // namespace poolproof::detail
