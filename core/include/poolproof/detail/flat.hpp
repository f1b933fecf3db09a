// Inlining for the two paths that every task takes, into the queue and out of it.
#pragma once

namespace poolproof::detail {

template <class Call>
[[gnu::flatten, gnu::noinline]] auto inline_all_of(Call call) {
  return call();
}

/// Only a runtime that says `flattens` has it. Under the checker, dead values in a large frame
/// would tell equal states apart, and the catalogue would have more than twice as many.
template <class R, class Call>
auto flat(Call call) {
  if constexpr (requires { R::flattens; }) {
    return inline_all_of(call);
  } else {
    return call();
  }
}

}  // namespace poolproof::detail
