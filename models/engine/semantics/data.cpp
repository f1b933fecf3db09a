// Plain and guarded data, and the end of an object. None of these is a step: each is part of the
// step in progress, and says what it uses as it goes.
//
// Invariant: every access to data is either shown to the race detector or made under its mutex.
#include "engine/semantics/data.hpp"

#include <algorithm>

#include "engine/state/shared_pointers.hpp"

namespace poolproof::checker::detail {
namespace {

Bytes bytes_of_data(const Context& context, const Cell& cell) {
  const Offset start = context.memory.offset_of(&cell);
  return {start, start + 1};
}

/// Records an access, and says whether it is ordered after all that it conflicts with.
bool is_ordered(Context& context, const Cell& cell, Action action) {
  const Touch touch = action == Action::read ? Touch::read : Touch::write;
  return !context.races->access(context.current, bytes_of_data(context, cell), touch);
}

// Destruction is a write. One that a std::shared_ptr may have ordered is excused: if it could come
// before the other access, the search may still find that as a use after destruction.
void destroy_data(Context& context, const Cell& cell) {
  const Memory& memory = context.memory;
  const bool ordered = is_ordered(context, cell, Action::write);
  context.races->forget_bytes(bytes_of_data(context, cell));
  if (ordered) return;
  const bool on_heap =
      memory.contains(&cell) && word_of(&cell) >= word_of(memory.heap(memory.owner_of(&cell)));
  if (on_heap && has_expired_shared_pointer(context.heaps)) return context.note_trusted_owner();
  context.report({.action = Action::write, .thread = context.current, .object = &cell}, &cell);
  context.fail("data-race",
               "Data is destroyed, and that is not ordered after another thread's access.");
}

std::string describe_access(Names& names, const Operation& operation) {
  const std::string name = names.object(operation.object, "variable", operation.size);
  if (!operation.succeeded) return "touches " + name + " without its mutex";
  return (operation.action == Action::read ? "reads " : "writes ") + name;
}

std::string describe_block(Names& /*names*/, const Operation& operation) {
  return operation.action == Action::allocate ? "allocates a block" : "frees a block";
}

std::string describe_race(Names& names, const Operation& operation) {
  return "races with " + names.thread(operation.before);
}

std::string describe_fault(Names& names, const Operation& operation) {
  switch (static_cast<Fault>(operation.after)) {
    case Fault::destroyed_object:
      return "uses " + names.object(operation.object, "object") + ", which has been destroyed";
    case Fault::uncaught_exception:
      return "throws an exception that nothing catches";
    case Fault::held_mutex:
      return "destroys " + names.object(operation.object, "mutex") + ", which is held";
    default:
      return word_of(operation.object) < null_page_bytes ? "follows a null pointer"
                                                         : "follows a wild pointer";
  }
}

}  // namespace

void create_data(Context& context, const Cell& cell) {
  if (!context.memory.is_state(&cell)) return;
  context.races->forget_bytes(bytes_of_data(context, cell));
  is_ordered(context, cell, Action::write);
}

void access_data(Context& context, const Cell& cell, Action action, Where where) {
  const bool reads = action == Action::read;
  context.checked(&cell);
  context.touch(&cell, reads ? Use::read : Use::write);
  context.report({.action = action, .thread = context.current, .object = &cell, .where = where},
                 &cell);
  if (is_ordered(context, cell, action)) return;
  context.fail("data-race",
               reads ? "A read of plain data is not ordered after another thread's write."
                     : "A write of plain data is not ordered after another thread's access.");
}

void access_guarded_data(Context& context, const Cell& cell, Where where) {
  context.checked(&cell);
  const Cell& mutex = context.checked(pointer_of<Cell>(cell.value));
  if (!is_held_by(mutex, context.current)) {
    context.report({Action::write, context.current, &cell, 0, 0, false, where}, nullptr);
    context.fail("data-race", "A thread touches guarded data without holding its mutex.");
  }
  // The mutex orders these with each other. They are recorded for the sake of the destruction.
  if (cell.kind == Cell::data) is_ordered(context, cell, Action::write);
  context.touch(&cell, Use::read);
}

void destroy_object(Context& context, Cell& cell, Lifetime lifetime) {
  if (!context.memory.is_state(&cell)) return;
  if (lifetime == Lifetime::unprotected) context.touch(&cell, Use::destroy);
  context.checked(&cell);
  if (cell.owner != 0) {
    context.note_fault(Fault::held_mutex, &cell);
    context.fail("data-race", "A mutex is destroyed while it is held.");
  }
  const ThreadSet users = context.world.requesting([&](const Request& request) {
    return std::ranges::count(meaning_of(request).objects(request), &cell) != 0;
  });
  if (users != 0) {
    context.fail("data-race", "An object is destroyed while another thread is using it.");
  }
  if (cell.kind == Cell::data) destroy_data(context, cell);
  context.note_destroyed(cell);
  context.forget_releases(&cell);
  cell = {.tag = 0};
  if (lifetime == Lifetime::unprotected && context.native == nullptr) context.heaps.pin(&cell);
}

Meaning define(Of<Action::read>) { return {.describe = describe_access}; }
Meaning define(Of<Action::write>) { return {.describe = describe_access}; }
Meaning define(Of<Action::allocate>) { return {.describe = describe_block, .eventful = false}; }
Meaning define(Of<Action::deallocate>) { return {.describe = describe_block, .eventful = false}; }
Meaning define(Of<Action::fault>) { return {.describe = describe_fault}; }
Meaning define(Of<Action::race>) { return {.describe = describe_race}; }

}  // namespace poolproof::checker::detail
