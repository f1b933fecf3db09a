#include "frontends/testkit/story/stack.hpp"

#include <ucontext.h>
#include <unwind.h>

#include <cerrno>
#include <exception>
#include <memory>
#include <span>

namespace poolproof::check::story {
namespace {

// The registers' numbers in DWARF.
#ifdef __x86_64__
constexpr int frame_pointer = 6;
constexpr int stack_pointer = 7;
#else
constexpr int frame_pointer = 29;
constexpr int stack_pointer = 31;
#endif

struct Errand {
  static constexpr std::size_t stack_bytes = std::size_t{1} << 20U;

  const std::function<void(const Stack&)>& work;
  Stack stack;
  std::exception_ptr error;
  ucontext_t caller{};
  ucontext_t own{};
};

Errand* current_errand = nullptr;  // makecontext passes on only ints.

void run_errand() {
  Errand& errand = *current_errand;
  try {
    errand.work(errand.stack);
  } catch (...) {
    errand.error = std::current_exception();
  }
}

_Unwind_Reason_Code add_frame(_Unwind_Context* context, void* frames) {
  Stack& stack = *static_cast<Stack*>(frames);
  int is_exact = 0;  // As it is under a signal's handler. Otherwise the call is just before.
  const std::uintptr_t next = _Unwind_GetIPInfo(context, &is_exact);
  const std::uintptr_t bottom = _Unwind_GetCFA(context);
  if (!stack.empty()) stack.back().top = bottom;
  if (next == 0) return _URC_END_OF_STACK;
  stack.push_back(
      {is_exact != 0 ? next : next - 1, bottom, bottom, _Unwind_GetGR(context, frame_pointer)});
  return _URC_NO_REASON;
}

std::span<Dwarf_Op> expression_of(Dwarf_Attribute* attribute, const Bearings& bearings) {
  Dwarf_Op* steps = nullptr;
  std::size_t count = 0;
  const Dwarf_Addr at = bearings.frame.call - bearings.module->bias;
  if (dwarf_getlocation_addr(attribute, at, &steps, &count, 1) != 1) return {};
  return {steps, count};
}

std::uintptr_t frame_base(const Bearings& bearings) {
  Dwarf_Attribute found;
  const auto steps = expression_of(bearings.function.attribute(DW_AT_frame_base, found), bearings);
  if (steps.size() != 1) return 0;
  if (steps[0].atom == DW_OP_reg0 + frame_pointer) return bearings.frame.base;
  if (steps[0].atom == DW_OP_reg0 + stack_pointer) return bearings.frame.bottom;
  return steps[0].atom == DW_OP_call_frame_cfa ? bearings.frame.top : 0;
}

}  // namespace

void with_stack(const std::function<void(const Stack&)>& work) {
  const int programs_errno = errno;
  const std::unique_ptr<Errand> errand(new Errand{work});
  _Unwind_Backtrace(add_frame, &errand->stack);
  const auto room = std::make_unique_for_overwrite<char[]>(Errand::stack_bytes);
  getcontext(&errand->own);
  errand->own.uc_stack = {.ss_sp = room.get(), .ss_size = Errand::stack_bytes};
  errand->own.uc_link = &errand->caller;
  makecontext(&errand->own, run_errand, 0);
  current_errand = errand.get();
  swapcontext(&errand->caller, &errand->own);
  errno = programs_errno;
  if (errand->error) std::rethrow_exception(errand->error);
}

// Without optimisation, a place is one base and then offsets and indirections.
std::uintptr_t address_of(const Entry& variable, const Bearings& bearings, const Objects& objects) {
  Dwarf_Attribute found;
  Dwarf_Attribute indexed;
  Dwarf_Addr address = 0;
  for (const Dwarf_Op& step : expression_of(variable.attribute(DW_AT_location, found), bearings)) {
    switch (step.atom) {
      case DW_OP_addr:
        address = step.number + bearings.module->bias;
        break;
      case DW_OP_addrx:
        if (dwarf_getlocation_attr(&found, &step, &indexed) != 0) return 0;
        dwarf_formaddr(&indexed, &address);
        address += bearings.module->bias;
        break;
      case DW_OP_fbreg:
        address = frame_base(bearings) + step.number;
        break;
      case DW_OP_breg0 + frame_pointer:
        address = bearings.frame.base + step.number;
        break;
      case DW_OP_breg0 + stack_pointer:
        address = bearings.frame.bottom + step.number;
        break;
      case DW_OP_const4u:
      case DW_OP_const8u:
        address = step.number;
        break;
      case DW_OP_form_tls_address:
      case DW_OP_GNU_push_tls_address:
        if (bearings.thread_pointer == 0) return 0;
        address += bearings.thread_pointer + bearings.module->thread_storage;
        break;
      case DW_OP_plus_uconst:
        address += step.number;
        break;
      case DW_OP_deref:
        address = objects.word_at(address);
        break;
      default:
        return 0;
    }
  }
  return address;
}

}  // namespace poolproof::check::story
