// The search runs on a real thread of its own. That gives the checker a malloc arena and a stack
// apart from the caller's, which can so be state, and thread_local variables that are still fresh.
#include "frontends/instrumented/host.hpp"

#include <alloca.h>
#include <execinfo.h>
#include <malloc.h>
#include <pthread.h>
#include <unistd.h>

#include <csignal>
#include <exception>
#include <iostream>
#include <string>
#include <thread>

#include "engine/state/pages.hpp"
#include "engine/state/thread_locals.hpp"
#include "frontends/instrumented/calls/clock.hpp"
#include "frontends/instrumented/imports.hpp"
#include "frontends/instrumented/unseen.hpp"
#include "support/symbols.hpp"

namespace poolproof::instrumented {

const Setting* setting = nullptr;

namespace {

using check::Result;
using check::detail::ProgramSearch;
using check::detail::Request;

bool searches_main = false;
std::uint64_t old_heap_start = 0;

/// Otherwise malloc puts large blocks apart from its heap, where they would be no state.
void allow_mapped_blocks(bool allowed) { mallopt(M_MMAP_MAX, allowed ? 65536 : 0); }

template <class T>
Native::Stretch bytes_of(T& object) {
  return {pointer_of<std::byte>(word_of(&object)), sizeof object};
}

/// From `frame` up. Any thread but the first has its control block up there, which is left out.
Native::Stretch stack_above(const void* frame) {
  pthread_attr_t attributes;
  void* bottom = nullptr;
  std::size_t size = 0;
  pthread_getattr_np(pthread_self(), &attributes);
  pthread_attr_getstack(&attributes, &bottom, &size);
  pthread_attr_destroy(&attributes);
  const std::uint64_t locals = word_of(__builtin_thread_pointer()) - ThreadLocals::bytes();
  const bool has_locals = locals - word_of(bottom) < size;
  return pages_around(word_of(frame), has_locals ? locals - 4096 : word_of(bottom) + size);
}

void add_modules(Native& native, std::span<const std::string> trusted) {
  using enum Loaded::Kind;
  native.has_fences = false;
  for (const Loaded& module : loaded_modules()) {
    const bool is_called = module.kind == foreign && is_trusted(module.name, trusted);
    if (module.kind != program && module.kind != standard_library && !is_called) continue;
    native.regions.push_back(module.variables);
    if (module.kind == standard_library) native.excused.push_back(module.variables);
    if (module.imports_any("__tsan_atomic_thread_fence")) native.has_fences = true;
  }
  // The standard lets threads share these.
  native.excused.insert(native.excused.end(),
                        {bytes_of(std::cout), bytes_of(std::cerr), bytes_of(std::clog)});
}

/// libstdc++ skips a notification if its count of waiters reads 0. RC11 would let that load be old,
/// and so fail every std::latch, which the standard does not allow.
Native::Stretch counts_of_waiters() {
  const Image image;
  for (const Module& module : image.modules()) {
    for (const Symbol& symbol : module.symbols()) {
      if (symbol.name != "_ZZNSt8__detail18__waiter_pool_base6_S_forEPKvE3__w") continue;
      return {pointer_of<std::byte>(symbol.address), symbol.size};
    }
  }
  return {};
}

Result search_natively(const Request& request, bool in_place, const ProgramSearch& search,
                       Native::Stretch old_stack) {
  const check::Options& options = request.options;
  Setting own{.leaks = options.leaks, .is_whole_program = searches_main};
  Native& native = own.native;
  native.timeouts = options.timeouts;
  native.always_latest = counts_of_waiters();
  native.avoids_faults = in_place;
  native.old_heap = pages_around(old_heap_start, word_of(sbrk(0)));
  const Pages<std::byte> freed(native.old_heap.size() / 16 + 1, Sharing::copied);
  native.old_heap_freed = pages_around(word_of(freed.data()), word_of(freed.data()) + freed.size());
  native.regions = {bytes_of(process), old_stack, native.old_heap, native.old_heap_freed};
  add_modules(native, options.trusted);
  trust_only(options.trusted);
  find_library_readers();

  const auto main = [&] {
    for (const std::string& name : options.trusted) {
      add_caveat("Code with \"" + name + "\" in its name was trusted: its accesses were not seen.");
    }
    run_main_thread(request.body);
  };
  const auto unset = [](const Setting*) { setting = nullptr; };
  const std::unique_ptr<const Setting, decltype(unset)> in_force(setting = &own, unset);
  const Result result =
      search({.main = main, .room = {options.stack_bytes, options.heap_bytes}, .native = &native});
  // A pass that depends on code which was linked in uninstrumented is none.
  const std::string doubts = result.passed() ? unseen_code(options.trusted) : "";
  return doubts.empty() ? result : check::detail::inconclusive(doubts);
}

/// The caller takes no signal while it waits, because its stack may be write-protected.
[[gnu::noinline]] Result search_on_new_thread(const std::function<Result()>& search) {
  sigset_t all;
  sigset_t usual;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &usual);
  Result result;
  std::exception_ptr error;
  std::thread([&] {
    pthread_sigmask(SIG_SETMASK, &usual, nullptr);
    allow_mapped_blocks(true);
    try {
      result = search();
    } catch (...) {
      error = std::current_exception();
    }
    allow_mapped_blocks(false);
  }).join();
  pthread_sigmask(SIG_SETMASK, &usual, nullptr);
  if (error) std::rethrow_exception(error);
  return result;
}

// The gap keeps the frames that wait for the search off the pages that are state.
Result host(const Request& request, bool in_place, const ProgramSearch& search) {
  void* first_call = nullptr;
  backtrace(&first_call, 1);  // The first loads a library, which a fiber must not.
  const Native::Stretch old_stack = stack_above(__builtin_frame_address(0));
  const void* const gap = alloca(8192);
  asm volatile("" : : "r"(gap) : "memory");
  return search_on_new_thread(
      [&] { return search_natively(request, in_place, search, old_stack); });
}

}  // namespace

void install_front_end(bool is_whole_program) {
  searches_main = is_whole_program;
  old_heap_start = word_of(sbrk(0)) - mallinfo2().arena;
  allow_mapped_blocks(false);
  check::detail::front_end = host;
}

}  // namespace poolproof::instrumented
