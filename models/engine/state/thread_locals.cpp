#include "engine/state/thread_locals.hpp"

#include <link.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <stdexcept>

#include <poolproof/checker/detail/calls.hpp>

namespace poolproof::checker::detail {
namespace {

/// An entry of the table through which a shared library finds its variables. The one before the
/// first holds their number, and the first a generation.
struct Module {
  std::uint64_t variables;
  void* to_free;
};

/// How a control block begins, by the ABI. The rest holds the stack canary and longjmp's key.
struct Control {
  std::byte* pointer;
  Module* modules;
  std::byte* self;
};

/// Of glibc's struct pthread, which is 2,304 bytes or more. Nothing that runs here uses the rest.
constexpr std::size_t copied_control_bytes = 2304;
constexpr std::size_t table_offset = 4096;

std::byte* thread_pointer() { return static_cast<std::byte*>(__builtin_thread_pointer()); }

}  // namespace

// A module that was opened later has its variables on the heap, far from the others.
std::size_t ThreadLocals::bytes() {
  constexpr std::size_t farthest = 1 << 20U;
  std::size_t most = 0;
  const auto widen = [](dl_phdr_info* module, std::size_t, void* found) {
    const std::size_t distance = word_of(thread_pointer()) - word_of(module->dlpi_tls_data);
    std::size_t& so_far = *static_cast<std::size_t*>(found);
    if (distance <= farthest || module->dlpi_tls_modid == 1) so_far = std::max(so_far, distance);
    return 0;
  };
  dl_iterate_phdr(widen, &most);
  return (most + 63) / 64 * 64;
}

ThreadLocals::ThreadLocals()
    : real_(thread_pointer()),
      values_(real_ - bytes(), real_),
      has_instruction_((getauxval(AT_HWCAP2) & 2U) != 0) {}

void ThreadLocals::start(std::byte* pointer) const {
  std::memcpy(pointer - values_.size(), values_.data(), values_.size());
  auto* const control = static_cast<Control*>(static_cast<void*>(pointer));
  if (control->self == pointer) return;
  std::memcpy(pointer, real_, copied_control_bytes);
  const Module* const real_table = control->modules - 1;
  const std::size_t entries = real_table->variables + 2;
  if (entries * sizeof(Module) > control_bytes - table_offset) throw std::bad_alloc();
  auto* const table = static_cast<Module*>(static_cast<void*>(pointer + table_offset));
  std::copy_n(real_table, entries, table);
  for (std::size_t index = 2; index < entries; ++index) {
    const std::size_t distance = word_of(real_) - table[index].variables;
    if (distance <= values_.size()) table[index].variables = word_of(pointer) - distance;
  }
  *control = {pointer, table + 1, pointer};
}

void ThreadLocals::switch_to([[maybe_unused]] const std::byte* pointer) const {
#ifdef __x86_64__
  constexpr int set_fs = 0x1002;
  if (pointer == nullptr) pointer = real_;
  if (has_instruction_) {
    asm volatile("wrfsbase %0" : : "r"(pointer) : "memory");
  } else {
    syscall(SYS_arch_prctl, set_fs, pointer);  // NOLINT(*-vararg)
  }
#else
  throw std::logic_error("a program that is not on the checked types needs x86-64");
#endif
}

}  // namespace poolproof::checker::detail
