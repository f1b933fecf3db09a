// What a pool must know of the process around it. A runtime that has real threads supplies these as
// its `Process`; any other gets the ones here, for a world with no fork, no cancellation and no
// code that runs on a thread after its body.
#pragma once

#include <cstdint>
#include <type_traits>

namespace poolproof::detail {

struct NoProcess {
  /// Tells a child of fork from the process in which settle() was called.
  struct Origin {
    static void settle() {}
    static bool is_inherited() { return false; }
  };

  /// Knows the threads that have called put_on(), even in their thread_local destructors.
  struct ThreadMark {
    static void put_on() {}
    static bool is_on() { return false; }
  };

  /// Puts off pthread_cancel for as long as it lives.
  struct Uncancellable {};

  /// Differs between two objects that have one address at different times.
  static std::uint64_t moment() { return 0; }
};

template <class R>
struct ProcessChoice : std::type_identity<NoProcess> {};

template <class R>
  requires requires { typename R::Process; }
struct ProcessChoice<R> : std::type_identity<typename R::Process> {};

template <class R>
using Process = typename ProcessChoice<R>::type;

}  // namespace poolproof::detail
