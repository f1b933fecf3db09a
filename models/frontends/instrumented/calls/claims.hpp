// What locks.cpp and signalling.cpp share: a claim on a word, and C11's way of answering.
#pragma once

#include <threads.h>

#include <array>
#include <bit>
#include <cerrno>
#include <optional>

#include "frontends/instrumented/calls/clock.hpp"

namespace poolproof::instrumented {

/// Takes the step. Returns the word before it, or nothing if it was only tried or has timed out.
inline std::optional<std::uint32_t> claim(const volatile void* word, Claim terms,
                                          Flags flags = unordered) {
  note_use(word);
  const auto [first, second] = std::bit_cast<std::array<std::uint64_t, 2>>(terms);
  const std::uint64_t before = step_on_bytes(Action::claim, word, first, second, flags, 4);
  if (before == Claim::refused) return std::nullopt;
  return before;
}

/// How long a call is willing to block.
struct Limit {
  std::optional<Deadline> deadline;  ///< With none it only tries.

  static Limit none() { return {Deadline::after(nullptr)}; }
  static Limit at(clockid_t clock, const timespec* time) { return {Deadline::at(clock, time)}; }

  bool only_tries() const { return !deadline || deadline->has_passed(); }
  int error() const { return deadline ? deadline->error() : EBUSY; }
};

/// Returns 0, or the error.
inline int claim_within(const Limit& limit, const volatile void* word, Claim terms) {
  terms.only_tries = limit.only_tries() ? 1 : 0;
  if (terms.only_tries != 0) return claim(word, terms) ? 0 : limit.error();
  const Flags flags = limit.deadline->is_never() ? unordered : may_expire;
  return limit.deadline->during([&] { return !claim(word, terms, flags); }) ? ETIMEDOUT : 0;
}

inline int in_c11(int error) {
  if (error == 0) return thrd_success;
  if (error == ETIMEDOUT) return thrd_timedout;
  return error == EBUSY ? thrd_busy : thrd_error;
}

/// A model of a pthread function, as its twin in <threads.h>, whose objects are laid out alike.
template <auto model>
constexpr auto c11 = []<class... Arguments>(int (*)(Arguments...)) {
  return +[](Arguments... arguments) { return in_c11(model(arguments...)); };
}(+model);

/// The real function makes the object, which counts as a write.
template <auto make>
constexpr auto initialising = []<class T, class... Rest>(int (*)(T*, Rest...)) {
  return +[](T* object, Rest... rest) {
    note(object, sizeof *object, Touch::write);
    return make(object, rest...);
  };
}(make);

/// For an object that needs nothing done at its end, which is a write too.
template <class T>
int destroy_plainly(T* object) {
  note(object, sizeof *object, Touch::write);
  return 0;
}

}  // namespace poolproof::instrumented
