// What a program asks of the machine between its steps.
#include <algorithm>

#include "engine/machine/machine.hpp"
#include "engine/state/shared_pointers.hpp"

namespace poolproof::checker::detail {
namespace {

// The checker and an Observer run on the program's stacks, and need this much.
constexpr std::size_t stack_reserve = 96 << 10U;

// Freed memory is zeroed, so a pointer read from it leads to an address below this.
constexpr std::uint64_t null_page_bytes = 64 << 10U;

}  // namespace

void Machine::check_room() {
  const auto frame = word_of(__builtin_frame_address(0));
  if (frame % Memory::slot_bytes < Memory::guard_bytes + stack_reserve) {
    hit_limit("the limit on a thread's stack");
  }
  if (world_.fact_count > Memory::max_facts) hit_limit("the limit on plain variables");
}

Cell& Machine::checked(const void* object) {
  if (!memory_.contains(object) && word_of(object) >= null_page_bytes) {
    refuse("The program uses a checked object that it did not make itself, such as a global.");
  }
  Cell* const cell = pointer_of<Cell>(word_of(object));
  if (!memory_.contains(object) || cell->tag != Cell::alive) {
    use(object, Use::write);  // So that the other order is tried too.
    fail("data-race", "A thread uses an object that has been destroyed.");
  }
  return *cell;
}

void Machine::use(const void* object, Use use) const { use_pseudo(memory_.offset_of(object), use); }

void Machine::use_pseudo(Offset object, Use use) const {
  if (options_.conflicts != nullptr) options_.conflicts->use(object, use);
}

void* Machine::allocate(std::size_t bytes, std::size_t alignment) {
  void* const block = heaps_.allocate(current_, bytes, alignment);
  if (block == nullptr) hit_limit("the limit on a thread's heap");
  return block;
}

void Machine::release(void* block) {
  if (!heaps_.release(block)) fail("data-race", "A thread frees memory that is already free.");
}

void Machine::create_plain(const Cell& cell, Where /*where*/) {
  if (!memory_.contains(&cell)) return;
  races_->forget_variable(memory_.offset_of(&cell));
  races_->access(current_, memory_.offset_of(&cell), Action::write);
}

void Machine::access_plain(const Cell& cell, Action action, Where where) {
  use(&checked(&cell), action == Action::read ? Use::read : Use::write);
  announce_done({.action = action, .thread = current_, .object = &cell, .where = where}, &cell);
  if (races_->access(current_, memory_.offset_of(&cell), action)) return;
  fail("data-race", action == Action::read
                        ? "A read of plain data is not ordered after another thread's write."
                        : "A write of plain data is not ordered after another thread's access.");
}

// Destruction is a write. One that a std::shared_ptr may have ordered is excused: if it could come
// before the other access, the search may still find that as a use after destruction.
void Machine::destroy_data(const Cell& cell) {
  const bool ordered = races_->access(current_, memory_.offset_of(&cell), Action::write);
  races_->forget_variable(memory_.offset_of(&cell));
  if (ordered) return;
  const bool on_heap = word_of(&cell) >= word_of(memory_.heap(memory_.owner_of(&cell)));
  if (on_heap && has_expired_shared_pointer(heaps_)) return;
  announce_done({.action = Action::write, .thread = current_, .object = &cell}, &cell);
  fail("data-race", "Data is destroyed, and that is not ordered after another thread's access.");
}

void Machine::access_guarded(const Cell& cell, Where where) {
  if (checked(pointer_of<Cell>(checked(&cell).value)).owner == current_ + 1) {
    // The mutex orders these with each other. They are recorded for destroy_data.
    if (cell.kind == Cell::data) races_->access(current_, memory_.offset_of(&cell), Action::write);
    return use(&cell, Use::read);
  }
  if (narrating()) {
    narrate({.action = Action::write,
             .thread = current_,
             .object = &cell,
             .succeeded = false,
             .where = where});
  }
  fail("data-race", "A thread touches guarded data without holding its mutex.");
}

void Machine::peek(const Cell& cell, Side caller) {
  checked(&cell);
  if (options_.conflicts == nullptr) return;
  if (caller == Side::predicate) {
    if (world_.phase != Phase::explored) return;
    options_.conflicts->record_awaited(memory_.offset_of(&cell));
  } else {
    use(&cell, Use::read);
    observe();
  }
}

void Machine::destroy(Cell& cell, Lifetime lifetime) {
  if (!memory_.contains(&cell)) return;
  if (lifetime == Lifetime::unprotected) use(&cell, Use::write);
  if (checked(&cell).owner != 0) fail("data-race", "A mutex is destroyed while it is held.");
  const ThreadSet users = threads_where([&](int thread) {
    const Request& request = request_of(thread);
    return mutex_of(request) == &cell || overdue_on(request) == &cell ||
           (request.cell == &cell && request.action != Action::wake);
  });
  if (users != 0) fail("data-race", "An object is destroyed while another thread is using it.");
  if (cell.kind == Cell::data) destroy_data(cell);
  if (absent_ != 0) destroyed_.push_back(&cell);
  if (narrating()) options_.narrator->forget(&cell);
  races_->forget_object(memory_.offset_of(&cell));
  cell = {.tag = 0};
  if (lifetime == Lifetime::unprotected) heaps_.pin(&cell);
}

void Machine::watch(const void* object, World::Watcher watcher) {
  auto* const place = std::ranges::find_if(
      world_.watchers, [&](World::Watcher known) { return known == watcher || known == nullptr; });
  if (place == world_.watchers.end()) refuse("The program has too many different watchers.");
  *place = watcher;
  checked(object).watcher = static_cast<std::uint8_t>(place - world_.watchers.begin() + 1);
  use(object, Use::write);
}

std::int64_t Machine::read_epoch() {
  if (world_.epoch >= max_epoch) hit_limit("the limit on the clock");
  use_pseudo(pseudo::clock, Use::read);
  world_.epoch_was_read = true;
  return world_.epoch;
}

void Machine::reach_epoch(std::int64_t epoch) {
  use_pseudo(pseudo::clock, Use::write);
  world_.epoch = std::max(world_.epoch, static_cast<std::uint16_t>(epoch));
}

int Machine::identity_of(int thread) const {
  const int reused = world_.reused_identities[thread];
  return reused != 0 ? reused - 1 : thread;
}

void Machine::give_up_identity(int thread) {
  use_pseudo(pseudo::numbering, Use::count_up);
  world_.spare_identities |= only(thread);
}

int Machine::count_threads() {
  use_pseudo(pseudo::numbering, Use::read);
  return static_cast<int>(world_.thread_count);
}

void Machine::enter(Phase phase) {
  if (current_ != 0) refuse("Only thread 0 may enter a phase.");
  inspect_threads();
  if (options_.conflicts != nullptr && phase != world_.phase) options_.conflicts->end();
  world_.phase = phase;
  fuel_ = fixed_phase_fuel;
}

void Machine::inspect_threads() {
  if (absent_ != 0) hit_limit(absent_thread);
  if (options_.conflicts == nullptr || at_rest_ || world_.thread_count == 1) return;
  options_.conflicts->depend_on_everything();
}

model::ThreadState Machine::state_of(int thread) const {
  using model::ThreadState;
  if (thread < 0 || thread >= max_threads || (world_.unfinished & only(thread)) == 0) {
    return ThreadState::finished;
  }
  if (is_ready(thread)) return ThreadState::ready;
  return (timed_sleepers() & only(thread)) != 0 ? ThreadState::timed_wait : ThreadState::blocked;
}

const void* Machine::blocker_of(int thread) const {
  const model::ThreadState state = state_of(thread);
  if (state == model::ThreadState::ready || state == model::ThreadState::finished) return nullptr;
  const Request& request = request_of(thread);
  if (request.action == Action::join) return pointer_of<void>(request.second);
  return request.action == Action::wake ? mutex_of(request) : request.cell;
}

void Machine::name_thread(std::string_view name) const {
  if (narrating()) options_.narrator->name_thread(current_, name);
}

void Machine::narrate(const Operation& operation) {
  try {
    return options_.narrator->tell(operation, world_.phase);
  } catch (...) {
    error_ = std::current_exception();
  }
  finish();
}

void Machine::remark(const void* object, std::uint64_t first, std::uint64_t second, Where where) {
  narrate({Action::remark, current_, object, first, second, true, where});
}

void Machine::violate(std::string_view property, std::string_view message) {
  findings_.add(property, message, choices_, preemptions_);
  if (property == options_.halt_on) finish();
}

void Machine::record_outcome(std::string_view outcome) {
  if (!findings_.outcomes.contains(outcome)) findings_.outcomes.emplace(outcome);
}

}  // namespace poolproof::checker::detail
