// What the compiler calls before each plain access, and at the ends of each function.
#include <cstring>

#include "frontends/instrumented/runtime.hpp"

// The gap is less than the stack's reserve, and more than dead frames are likely to take.
asm(R"(
    .text
    .hidden poolproof_spill_far_below
    .globl poolproof_spill_far_below
    .type poolproof_spill_far_below, @function
poolproof_spill_far_below:
    .cfi_startproc
    sub $16392, %rsp
    .cfi_adjust_cfa_offset 16392
    call _ZN9poolproof7checker6detail9spill_logEv@PLT
    add $16392, %rsp
    .cfi_adjust_cfa_offset -16392
    ret
    .cfi_endproc
)");

// NOLINTBEGIN(*-reserved-identifier, *-identifier-naming, cert-dcl*, *-macro-usage)
namespace poolproof::instrumented {

// A register that kept a place in the log could be saved to the stack, and so become state.
#define POOLPROOF_HOOK extern "C" __attribute__((zero_call_used_regs("used-gpr")))

#define POOLPROOF_ACCESSES(prefix, size)                                                  \
  POOLPROOF_HOOK void prefix##read##size(const void* at) { note(at, size, Touch::read); } \
  POOLPROOF_HOOK void prefix##write##size(const void* at) { note(at, size, Touch::write); }

#define POOLPROOF_WIDE_ACCESSES(prefix) \
  POOLPROOF_ACCESSES(prefix, 2)         \
  POOLPROOF_ACCESSES(prefix, 4)         \
  POOLPROOF_ACCESSES(prefix, 8)         \
  POOLPROOF_ACCESSES(prefix, 16)

POOLPROOF_ACCESSES(__tsan_, 1)
POOLPROOF_WIDE_ACCESSES(__tsan_)
POOLPROOF_WIDE_ACCESSES(__tsan_unaligned_)

POOLPROOF_HOOK void __tsan_read_range(const void* at, std::size_t size) {
  note(at, size, Touch::read);
}

POOLPROOF_HOOK void __tsan_write_range(const void* at, std::size_t size) {
  note(at, size, Touch::write);
}

POOLPROOF_HOOK void __tsan_vptr_read(void* const* table) { read(*table); }

// A destructor first stores the table that is there already, which no reader can notice.
POOLPROOF_HOOK void __tsan_vptr_update(void** table, const void* value) {
  note(static_cast<void*>(table), sizeof value, *table != value ? Touch::write : Touch::read);
}

POOLPROOF_HOOK void __tsan_init() {}
POOLPROOF_HOOK void __tsan_func_entry(const void* /*caller*/) {}

// The caller's variables lie below its frame pointer, which this one's points to.
POOLPROOF_HOOK void __tsan_func_exit() {
  if (!in_program()) return;
  const std::uint64_t frame = *static_cast<const std::uint64_t*>(__builtin_frame_address(0));
  access_log.popped = std::max(access_log.popped, frame);
}

extern "C" void* __tsan_memmove(void* to, const void* from, std::size_t size) {
  note(from, size, Touch::read);
  note(to, size, Touch::write);
  return std::memmove(to, from, size);
}

extern "C" void* __tsan_memcpy(void* to, const void* from, std::size_t size) {
  return __tsan_memmove(to, from, size);
}

extern "C" void* __tsan_memset(void* to, int byte, std::size_t size) {
  note(to, size, Touch::write);
  return std::memset(to, byte, size);
}

// Libraries make these calls to tell ThreadSanitizer of order that it would miss, or of accesses to
// overlook. This checker sees fences, and takes no code's word for its own correctness.
#define POOLPROOF_IGNORED(name) \
  POOLPROOF_HOOK void name() {}

POOLPROOF_IGNORED(__tsan_acquire)
POOLPROOF_IGNORED(__tsan_release)
POOLPROOF_IGNORED(__tsan_mutex_create)
POOLPROOF_IGNORED(__tsan_mutex_destroy)
POOLPROOF_IGNORED(__tsan_mutex_pre_lock)
POOLPROOF_IGNORED(__tsan_mutex_post_lock)
POOLPROOF_IGNORED(__tsan_mutex_pre_unlock)
POOLPROOF_IGNORED(__tsan_mutex_post_unlock)
POOLPROOF_IGNORED(__tsan_mutex_pre_signal)
POOLPROOF_IGNORED(__tsan_mutex_post_signal)
POOLPROOF_IGNORED(__tsan_ignore_thread_begin)
POOLPROOF_IGNORED(__tsan_ignore_thread_end)
POOLPROOF_IGNORED(AnnotateHappensBefore)
POOLPROOF_IGNORED(AnnotateHappensAfter)
POOLPROOF_IGNORED(AnnotateIgnoreReadsBegin)
POOLPROOF_IGNORED(AnnotateIgnoreReadsEnd)
POOLPROOF_IGNORED(AnnotateIgnoreWritesBegin)
POOLPROOF_IGNORED(AnnotateIgnoreWritesEnd)

}  // namespace poolproof::instrumented
// NOLINTEND(*-reserved-identifier, *-identifier-naming, cert-dcl*, *-macro-usage)
