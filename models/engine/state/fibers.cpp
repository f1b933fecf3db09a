#include "engine/state/fibers.hpp"

#include <cxxabi.h>

#include <cstdlib>
#include <cstring>
#include <utility>

#include "engine/state/invariant.hpp"

namespace poolproof::checker::detail {
namespace {

// The frames of Relacy's switch lie within this distance below that of its caller.
constexpr std::size_t switch_bytes = 96;

Fibers* starting_fibers = nullptr;

}  // namespace

[[gnu::noinline]] const void* below_caller() {
  const void* frame = __builtin_frame_address(0);
  asm volatile("" : "+r"(frame));
  return frame;
}

// Relacy's frame above this one never changes, and must survive from one thread to the next. The
// gap keeps it out of every line that is saved, restored or zeroed.
void Fibers::entry(void* /*unused*/) {
  std::array<std::byte, 2 * Memory::line_bytes> gap;  // NOLINT(*-member-init)
  std::uint64_t top = word_of(gap.data());
  asm volatile("" : "+r"(top) : : "memory");
  Fibers& self = *starting_fibers;
  if (self.memory_.stack_top(self.guest_) == nullptr) {
    top = (top / Memory::line_bytes + 1) * Memory::line_bytes;
    self.memory_.set_stack_top(self.guest_, pointer_of<std::byte>(top));
    relacy::switch_fiber(self.guest_, self.host_);
  }
  call_afresh(self.thread_main_);
  std::abort();
}

// Switches to a thread, and returns when it switches back.
[[gnu::always_inline]] inline void Fibers::visit(int thread) {
  POOLPROOF_INVARIANT(thread != guest_ && host_ == relacy::controller);
  const int self = std::exchange(guest_, thread);
  host_ = self;
  if (locals_) use_locals_of(thread);
  relacy::switch_fiber(self, thread);
  if (locals_) use_locals_of(self);
  guest_ = self;
  host_ = relacy::controller;
}

void Fibers::use_locals_of(int fiber) const {
  locals_->switch_to(fiber == relacy::controller ? nullptr : memory_.thread_pointer(fiber));
}

// A fiber is made once, and every later thread of that number starts from the same registers.
void Fibers::create(int thread) {
  if (memory_.stack_top(thread) == nullptr) {
    starting_fibers = this;
    relacy::create_fiber(thread, memory_.stack(thread), entry);
    beginnings_[thread] = relacy::registers_of(thread);
    visit(thread);
    scrub_below(memory_.stack_top(thread), 32);
  }
  prepared_ |= only(thread);
}

void Fibers::prepare(int thread) {
  if (locals_) locals_->start(memory_.thread_pointer(thread));
  create(thread);
  memory_.world().threads[thread].registers = beginnings_[thread];
}

void Fibers::run(int thread) {
  ThreadRecord& record = memory_.world().threads[thread];
  Exceptions& exceptions = *exceptions_;
  const Exceptions own = std::exchange(exceptions, record.exceptions);
  if (on_fiber()) note_depth(below_caller());
  relacy::registers_of(thread) = record.registers;
  visit(thread);
  record.registers = relacy::registers_of(thread);
  record.exceptions = std::exchange(exceptions, own);
  scrub(thread);
  for (const int each : ThreadsIn{abandoned_}) scrub(each);
  abandoned_ = 0;
  faulted_ = false;
}

[[gnu::noinline]] void Fibers::suspend() {
  __builtin_unwind_init();  // The program's registers go in this frame.
  constexpr std::size_t call_bytes = 2 * sizeof(void*);
  const void* const bottom = below_caller();
  note_depth(bottom);
  memory_.world().threads[guest_].frame_bytes =
      word_of(memory_.stack_top(guest_)) - word_of(bottom) - call_bytes;
  relacy::switch_fiber(guest_, host_);
  asm volatile("");  // Or the frame would go before the switch.
}

void Fibers::escape() {
  if (!faulted_) note_depth(below_caller());
  abandoned_ = only(guest_) | (host_ == relacy::controller ? 0 : only(host_));
  relacy::switch_fiber(guest_, relacy::controller);
  std::abort();
}

void Fibers::retire(int thread) {
  ThreadRecord& record = memory_.world().threads[thread];
  std::memset(memory_.stack_top(thread) - record.stack_bytes, 0, record.stack_bytes);
  record = {.joined = record.joined,
            .heap_granules = record.heap_granules,
            .granules_in_use = record.granules_in_use,
            .ended = record.ended,
            .granules_aside = record.granules_aside};
  const std::size_t locals_bytes = memory_.layout().locals_bytes;
  if (locals_) std::memset(memory_.thread_pointer(thread) - locals_bytes, 0, locals_bytes);
}

void Fibers::reset() {
  exceptions_ = static_cast<Exceptions*>(static_cast<void*>(abi::__cxa_get_globals()));
  for (const int thread : ThreadsIn{prepared_}) {
    scrub_below(memory_.stack_top(thread), 64);
    if (locals_) std::memset(memory_.thread_pointer(thread), 0, ThreadLocals::control_bytes);
  }
  prepared_ = 0;
  if (memory_.layout().locals_bytes != 0) locals_.emplace();
}

void Fibers::note_depth(const void* frame) {
  const std::uint64_t bytes = word_of(memory_.stack_top(guest_)) - word_of(frame) + switch_bytes;
  memory_.world().threads[guest_].stack_bytes =
      (bytes + Memory::line_bytes - 1) / Memory::line_bytes * Memory::line_bytes;
}

void Fibers::scrub(int thread) {
  std::byte* const bottom = memory_.stack_top(thread) - memory_.world().threads[thread].stack_bytes;
  if (faulted_) {
    std::byte* const end = memory_.stack(thread).data();
    std::memset(end, 0, bottom - end);
  } else {
    scrub_below(bottom, abandoned_ == 0 ? 1 : 8);
  }
}

}  // namespace poolproof::checker::detail
