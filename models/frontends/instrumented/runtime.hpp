// What the parts of the runtime share. All of it runs on the program's threads, as the C library
// would, and is not instrumented: it says for itself which of the program's bytes it uses.
//
// Invariant: all that it remembers is in `process`, in `self` or on the program's heaps, and so in
// the state. A call that uses what another thread could must say so with touch().
#pragma once

#include <unwind.h>

#include <algorithm>
#include <array>
#include <csetjmp>
#include <cstddef>
#include <cstdint>
#include <ctime>
#include <functional>
#include <string>
#include <string_view>

#include <poolproof/checker/detail/native.hpp>

#include "engine/state/allocator.hpp"

namespace poolproof::instrumented {

using namespace checker::detail;  // NOLINT(*-using-namespace): it is the interface that this serves
using checker::Action;

/// An entry of a list of functions to call at the end of a thread or of the process.
struct Farewell {
  void (*run)(void*);
  void* argument;
  Farewell* next;
};

/// What pthread_t names.
struct Identity {
  void* result;
  std::array<char, 16> name;
  int thread;
  bool joinable;
};

/// It has a page to itself, because state outside the arena is taken by the page.
struct alignas(4096) Process {
  std::int64_t now;    ///< Nanoseconds since the start.
  bool clock_is_read;  ///< By the program itself. Until then `now` stands still.
  std::array<Identity, 32> identities;
  Farewell* at_exit;
  std::uint32_t key_count;
  std::array<void (*)(void*), 128> key_destructors;
  std::array<std::uint16_t, 3> random;
  tm broken_down;             ///< What gmtime and localtime return,
  std::array<char, 26> date;  ///< and asctime and ctime.
  char* token;                ///< For strtok.
};

/// A thread's value for one key.
struct Specific {
  unsigned key;
  void* value;
  Specific* next;
};

/// Where pthread_exit leads.
struct Bottom {
  std::jmp_buf landing;
  _Unwind_Exception unwinding;
};

struct Self {
  int identity;
  std::uint32_t readings;  ///< Of the clock.
  std::int64_t now;        ///< As late as its own time-outs have shown it to be.
  Farewell* at_exit;
  Specific* specifics;
  Bottom* bottom;
  bool next_is_weak;  ///< These two are for an exchange that clang has compiled.
  bool failed_spuriously;
};

/// What a search was asked for. It is null outside one.
struct Setting {
  Native native;
  bool leaks = false;
  bool is_whole_program = false;
};

[[gnu::visibility("hidden")]] inline constinit Process process{};
[[gnu::visibility("hidden")]] inline constinit thread_local Self self{};
[[gnu::visibility("hidden")]] extern const Setting* setting asm("poolproof_setting");

[[gnu::always_inline]] inline bool in_program() {
  return side == Side::program && setting != nullptr;
}

/// Calls spill_log() far down the stack. A replay does so at every access, and must leave the same
/// dead bytes behind as a search does.
[[gnu::visibility("hidden")]] void spill_far_below() asm("poolproof_spill_far_below");

/// The calling thread is about to use these bytes.
[[gnu::always_inline]] inline void note(const volatile void* address, std::size_t size,
                                        Touch touch) {
  if (!in_program() || size == 0) return;
  AccessLog::Entry* const entry = access_log.next++;
  const auto clamped = static_cast<std::uint32_t>(std::min<std::size_t>(size, 1U << 30U));
  *entry = {pointer_of<const void>(word_of(address)), clamped, touch};
  if (entry + 1 == access_log.stop) spill_far_below();
}

template <class T>
const T& read(const T& object) {
  note(&object, sizeof object, Touch::read);
  return object;
}

template <class T>
T& written(T& object) {
  note(&object, sizeof object, Touch::write);
  return object;
}

/// Before a step on an atomic or a lock. A wild pointer must fault here, where it is the program's.
inline void note_use(const volatile void* object, std::size_t size = 4,
                     Touch touch = Touch::atomic_write) {
  note(object, size, touch);
  [[maybe_unused]] const char first = *static_cast<const volatile char*>(object);
}

/// Ends the execution with no verdict. `what` is a phrase, to which the caller's line is added.
[[noreturn]] void refuse(const char* what);

/// The same with a phrase that is made only if it is needed, on the checker's side.
[[noreturn]] void refuse_because(std::string (*cause)(const void*), const void* argument);

/// The same in every job and every replay.
inline constexpr int process_id = 4000;
int thread_id_for_kernel();

/// Thread 0. When the body returns, the process ends, whatever the other threads are doing.
[[noreturn]] void run_main_thread(const std::function<void()>& body);

/// Calls the functions on a list and those that they add, the latest first.
void say_farewells(Farewell*& list);

/// As `exit`.
[[noreturn]] void exit_process(int status);

/// Adds a sentence to the report, on what a pass does not cover.
void add_caveat(std::string_view sentence);

}  // namespace poolproof::instrumented
