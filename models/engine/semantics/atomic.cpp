// Atomics and Counts. Every load sees the latest store; the memory order that was asked for decides
// only what happens before what.
//
// Invariant: Cell::value has no bits beyond the atomic's size, so equal values have equal bytes.
#include "engine/semantics/meaning.hpp"

namespace poolproof::checker::detail {
namespace {

unsigned unused_bits(const Cell& atomic) { return 64 - 8 * (atomic.kind % Cell::address); }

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

void write_atomic(Context& context, const Request& request) {
  Cell& cell = *request.cell;
  const bool combines = request.action == Action::modify;
  const auto how = combines ? Arithmetic(request.second) : Arithmetic::replace;
  const std::uint64_t mask = ~std::uint64_t{0} >> unused_bits(cell);
  cell.value = combine(how, cell.value, request.first) & mask;
  // A store ends the release sequence, and a read-modify-write continues it.
  if (request.action == Action::store) context.forget_releases(&cell);
  if ((request.flags & releases) != 0) context.release(&cell);
}

Answer access_atomic(Step& step) {
  Context& context = step.context;
  const Request& request = step.request;
  Operation& operation = step.operation;
  const Cell& cell = context.checked(request.cell);
  operation.before = cell.value;
  if (request.action == Action::compare) {
    operation.spurious = step.move.kind == MoveKind::spurious_wakeup;
    operation.succeeded = cell.value == request.second && !operation.spurious;
  }
  if (counts_down(request) && static_cast<std::int32_t>(cell.value) <= 1) {
    context.touch(&cell, Use::write);  // Now it matters who comes last.
    context.acquire(&cell);
  }
  const Flags acquiring = operation.succeeded ? acquires : acquires_on_failure;
  if (request.action != Action::store && (request.flags & acquiring) != 0) context.acquire(&cell);
  if (request.action != Action::load && operation.succeeded) write_atomic(context, request);
  operation.after = cell.value;
  return step.complete(operation.before);
}

std::string describe_atomic(Names& names, const Operation& operation) {
  const Cell& cell = *static_cast<const Cell*>(operation.object);
  const auto show = [&](std::uint64_t value) {
    if (cell.kind >= Cell::address) return names.address(value);
    const auto sign_at_top = static_cast<std::int64_t>(value << unused_bits(cell));
    return std::to_string(sign_at_top >> unused_bits(cell));
  };
  const std::string name = names.object(&cell, "atomic");
  if (operation.action == Action::store) return "sets " + name + " to " + show(operation.after);
  const std::string before = show(operation.before);
  if (operation.action == Action::load) return "reads " + name + " = " + before;
  if (operation.spurious) return "fails spuriously to change " + name + ", which is " + before;
  if (!operation.succeeded) return "fails to change " + name + ", which is " + before;
  return "changes " + name + " from " + before + " to " + show(operation.after);
}

constexpr Meaning atomic_access{
    .footprint = atomic_footprint, .perform = access_atomic, .describe = describe_atomic};

}  // namespace

Meaning define(Of<Action::load>) { return atomic_access; }
Meaning define(Of<Action::store>) { return atomic_access; }
Meaning define(Of<Action::modify>) { return atomic_access; }
Meaning define(Of<Action::compare>) { return atomic_access; }

}  // namespace poolproof::checker::detail
