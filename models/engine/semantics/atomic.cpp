// Atomics, Counts and fences. Unless Rc11 decides, every access finds the latest store, and its
// order says only what happens before what.
//
// Invariant: Cell::value has no bits beyond the atomic's size, so equal values have equal bytes.
#include <bit>
#include <cstring>

#include "engine/semantics/meaning.hpp"
#include "engine/semantics/rc11.hpp"

namespace poolproof::checker::detail {
namespace {

// An atomic is a Cell, or `size` bytes of a native program.

unsigned unused_bits(const void* atomic, std::size_t size) {
  return 64 - 8 * (size != 0 ? size : static_cast<const Cell*>(atomic)->kind % Cell::address);
}

std::uint64_t value_of(const Request& request) {
  if (request.size == 0) return request.cell->value;
  std::uint64_t value = 0;
  if (request.size == opaque_size) return value;
  std::memcpy(&value, static_cast<const void*>(request.cell), request.size);
  return value;
}

void set_value(const Request& request, std::uint64_t value) {
  if (request.size != 0) {
    std::memcpy(static_cast<void*>(request.cell), &value, request.size);
  } else {
    request.cell->value = value;
  }
}

void check_atomic(Context& context, const Request& request) {
  if (request.size == 0) context.checked(request.cell);
}

/// Whether a fence may take up what a relaxed access reads or writes.
bool serves_fences(const Context& context, const Request& request) {
  return (request.flags & weaker_order) != 0 && has_fences(context.native);
}

bool counts_down(const Request& request) { return request.flags == (counts | releases); }

std::uint64_t combine(Arithmetic arithmetic, std::uint64_t value, std::uint64_t operand) {
  switch (arithmetic) {
    case Arithmetic::add:
      return value + operand;
    case Arithmetic::bit_and:
      return value & operand;
    case Arithmetic::bit_or:
      return value | operand;
    case Arithmetic::bit_xor:
      return value ^ operand;
    default:
      return operand;
  }
}

void atomic_footprint(const Request& request, Footprint& footprint) {
  Use use = request.action == Action::load ? Use::read : Use::write;
  // A watcher is told a Count's value, and so would see the order of its steps.
  if ((request.flags & counts) != 0 && request.cell->watcher == 0) {
    use = counts_down(request) ? Use::count_down : Use::count_up;
  }
  footprint.add(request.cell, use);
}

void learn_from_atomic(Context& context, const Request& request, Flags acquiring) {
  if ((request.flags & acquiring) != 0) {
    context.acquire(request.cell);
  } else if (serves_fences(context, request)) {
    context.races->relay(context.memory.offset_of(request.cell), pseudo::seen_by(context.current));
  }
}

void publish_in_atomic(Context& context, const Request& request) {
  // A store ends the release sequence, and a read-modify-write continues it.
  if (request.action == Action::store) context.forget_releases(request.cell);
  if ((request.flags & releases) != 0) {
    context.release(request.cell);
  } else if (serves_fences(context, request)) {
    context.races->relay(pseudo::fenced_by(context.current),
                         context.memory.offset_of(request.cell));
  }
}

bool decide_opaquely(Step& step) {
  const Request& request = step.request;
  step.operation.size = static_cast<std::uint32_t>(request.second);
  if (request.action == Action::compare) {
    const void* const found = request.cell;
    step.operation.succeeded =
        std::memcmp(found, pointer_of<void>(request.first), request.second) == 0;
  }
  const bool writes = request.action != Action::load && step.operation.succeeded;
  if (writes) step.context.fruitful = true;
  return writes;
}

/// Fills in what the operation makes of the value that it finds, and says whether it writes.
bool decide(Step& step, std::uint64_t before) {
  const Request& request = step.request;
  Operation& operation = step.operation;
  if (request.size == opaque_size) return decide_opaquely(step);
  operation.before = operation.after = before;
  if (request.action == Action::compare) {
    operation.spurious = step.move.kind == MoveKind::spurious_wakeup;
    operation.succeeded = before == request.second && !operation.spurious;
  }
  if (request.action == Action::load || !operation.succeeded) return false;
  const auto how =
      request.action == Action::modify ? Arithmetic(request.second) : Arithmetic::replace;
  const std::uint64_t mask = ~std::uint64_t{0} >> unused_bits(request.cell, request.size);
  operation.after = combine(how, before, request.first) & mask;
  if (operation.after != before) step.context.fruitful = true;
  if (operation.late == 0) set_value(request, operation.after);
  return true;
}

void access_latest(Step& step) {
  Context& context = step.context;
  const Request& request = step.request;
  const bool writes = decide(step, value_of(request));
  if (counts_down(request) && static_cast<std::int32_t>(step.operation.before) <= 1) {
    context.touch(request.cell, Use::write);  // Now it matters who comes last.
    context.acquire(request.cell);
  }
  if (request.action != Action::store) {
    learn_from_atomic(context, request, step.operation.succeeded ? acquires : acquires_on_failure);
  }
  if (writes) publish_in_atomic(context, request);
}

// Among the seq_cst operations, a modification's write stands for its read too.
void access_weakly(Step& step, Rc11& model) {
  const Request& request = step.request;
  const int thread = step.move.thread;
  step.operation.late = step.move.pick;
  const Rc11::Source source = model.source_of(request, step.move.pick, value_of(request));
  if (!decide(step, source.value)) {
    return model.read(thread, source, order_on_failure(request.flags));
  }
  const auto only_reading = Flags(request.flags | weaker_order);
  if (request.action != Action::store) model.read(thread, source, only_reading);
  model.write(thread, source, request, step.operation.after);
}

Answer access_atomic(Step& step) {
  check_atomic(step.context, step.request);
  Rc11* const model = step.context.rc11;
  if (model != nullptr && has_order(step.request.flags)) {
    access_weakly(step, *model);
  } else {
    access_latest(step);
  }
  return step.complete(step.operation.before);
}

Answer fence(Step& step) {
  RaceDetector& races = *step.context.races;
  const int thread = step.move.thread;
  if ((step.request.flags & acquires) != 0) {
    races.acquire(thread, pseudo::seen_by(thread));
    races.forget_object(pseudo::seen_by(thread));
  }
  if (step.context.rc11 != nullptr) step.context.rc11->pass_fence(thread, step.request.flags);
  if ((step.request.flags & releases) != 0) races.release(thread, pseudo::fenced_by(thread));
  return step.complete();
}

/// A native program's pointers have no type to tell them by, and change from run to run.
bool is_address(const Operation& operation, std::uint64_t value) {
  if (operation.size == 0) return static_cast<const Cell*>(operation.object)->kind >= Cell::address;
  return value >> 44U >= 5 && value >> 47U == 0;
}

std::string describe_opaque(Names& names, const Operation& operation) {
  const std::string name = names.object(operation.object, "atomic", operation.size);
  if (operation.action == Action::load) return "reads " + name;
  if (operation.action == Action::store) return "sets " + name;
  return (operation.succeeded ? "changes " : "fails to change ") + name;
}

std::string describe_atomic(Names& names, const Operation& operation) {
  if (operation.size > 8 || std::popcount(operation.size) > 1)
    return describe_opaque(names, operation);
  const unsigned unused = unused_bits(operation.object, operation.size);
  const auto show = [&](std::uint64_t value) {
    if (is_address(operation, value)) return names.address(value);
    const auto sign_at_top = static_cast<std::int64_t>(value << unused);
    return std::to_string(sign_at_top >> unused);
  };
  const std::string name = names.object(operation.object, "atomic", operation.size);
  if (operation.action == Action::store) return "sets " + name + " to " + show(operation.after);
  const std::string before = show(operation.before);
  if (operation.action == Action::load) return "reads " + name + " = " + before;
  if (operation.spurious) return "fails spuriously to change " + name + ", which is " + before;
  if (!operation.succeeded) return "fails to change " + name + ", which is " + before;
  return "changes " + name + " from " + before + " to " + show(operation.after);
}

constexpr Meaning atomic_access{.footprint = atomic_footprint,
                                .check = check_atomic,
                                .perform = access_atomic,
                                .describe = describe_atomic};

}  // namespace

Meaning define(Of<Action::load>) { return atomic_access; }
Meaning define(Of<Action::store>) { return atomic_access; }
Meaning define(Of<Action::modify>) { return atomic_access; }
Meaning define(Of<Action::compare>) { return atomic_access; }

Meaning define(Of<Action::fence>) {
  return {.footprint = use_nothing,
          .check = check_nothing,
          .perform = fence,
          .describe = [](Names&, const Operation&) { return std::string("passes a fence"); }};
}

}  // namespace poolproof::checker::detail
