#include "engine/machine/accesses.hpp"

#include <malloc.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "engine/semantics/footprint.hpp"

namespace poolproof::checker::detail {
namespace {

constexpr std::string_view used_after_free = "A thread uses memory that has been freed.";

}  // namespace

constinit AccessLog access_log{};

Accesses::Accesses(Context& context, Suspects& suspects, Ending& ending, bool one_by_one)
    : context_(context), suspects_(suspects), ending_(ending), one_by_one_(one_by_one) {
  clear_log();
}

void Accesses::clear_log() const {
  AccessLog& log = access_log;
  log.next = log.checked = log.entries.begin();
  log.stop = one_by_one_ ? log.next + 1 : log.entries.end();
  log.popped = 0;
}

// The frames go first, or what was since written to new ones in their place would be forgotten.
void Accesses::check_log() {
  AccessLog& log = access_log;
  standing_.reset();
  if (log.popped != 0) pop_frames(pointer_of<void>(std::exchange(log.popped, 0)));
  const std::span<const Entry> entries(std::exchange(log.checked, log.next), log.next);
  if (one_by_one_) log.stop = log.next + 1;
  if (unwatched_ != 0) return;
  const int thread = context_.current;
  const std::uint64_t bottom = word_of(memory_.stack(thread).data());
  const Offset unshared =
      suspects_.lowest_shared(thread) - memory_.offset_of(pointer_of<void>(bottom));
  const std::uint64_t own = std::min<std::uint64_t>(unshared, memory_.stack(thread).size());
  for (const Entry& entry : entries) {
    const std::uint64_t height = word_of(entry.address) - bottom;
    if (height >= own || height + entry.size > own) check(entry);
  }
}

void Accesses::note_fault(const void* address) {
  const auto is_wild = [&](const Entry& entry) { return !memory_.is_state(entry.address); };
  access_log.next = std::remove_if(access_log.checked, access_log.next, is_wild);
  check_log();
  context_.note_fault(Fault::bad_pointer, address);
}

void Accesses::check(const Entry& entry) {
  const bool in_slot = memory_.contains(entry.address);
  if (!(in_slot ? admit_in_slot(entry) : admit_outside(entry))) return;
  const Offset start = memory_.offset_of(entry.address);
  const Bytes bytes{start, start + entry.size};
  const Suspects::Interest interest = note(bytes, entry.touch);
  if (interest == Suspects::Interest::none) return;
  if (entry.touch == Touch::write) context_.fruitful = true;
  if (!is_atomic(entry.touch)) tell(entry);
  if (interest != Suspects::Interest::suspect) return;
  if (context_.world.fact_count > Memory::max_facts) {
    context_.hit_limit("the limit on plain variables");
  }
  const std::optional<Rival> rival = knowledge_.access(context_.current, bytes, entry.touch);
  if (!rival) return;
  if (is_atomic(entry.touch)) tell(entry);
  fail_in_race(*rival, writes(entry.touch) ? "A write is not ordered after another thread's access."
                                           : "A read is not ordered after another thread's write.");
}

bool Accesses::admit_in_slot(const Entry& entry) {
  const int owner = memory_.owner_of(entry.address);
  const World& world = context_.world;
  if (owner < 0 || owner >= int(world.thread_count)) {
    fail_at(entry, "crash", "A thread follows a wild pointer.");
  }
  const auto* const first = static_cast<const std::byte*>(entry.address);
  const std::byte* const locals = memory_.thread_pointer(owner) - memory_.layout().locals_bytes;
  if (first >= memory_.heap(owner) - Memory::line_bytes && first < locals) {
    for (const std::byte* const end : {first, first + entry.size - 1}) {
      const Heaps::Status status = context_.heaps.status_of(owner, end);
      if (status == Heaps::Status::set_aside) fail_at(entry, "data-race", used_after_free);
      if (status == Heaps::Status::in_use) continue;
      fail_at(entry, "crash", "A thread reaches outside a block on the heap.");
    }
    return true;
  }
  if (owner == context_.current) return true;
  if (!includes(world.unfinished, owner)) {
    fail_at(entry, "data-race", "A thread uses a variable of a thread that has ended.");
  }
  if (first >= locals) return true;
  if (first < memory_.stack_top(owner) - world.threads[owner].stack_bytes) {
    fail_at(entry, "data-race", "A thread uses a variable of a function that has returned.");
  }
  const std::uint64_t lessons = suspects_.lessons();
  suspects_.share_stack(owner, memory_.offset_of(first));
  if (suspects_.lessons() != lessons) ending_.distrust();
  return true;
}

// What is not state can only be read, as constants are. A replay checks a write before it is made,
// and so before a wild one has had its chance to fault.
bool Accesses::admit_outside(const Entry& entry) {
  const Native& native = *context_.native;
  if (!memory_.is_state(entry.address)) {
    if (!writes(entry.touch) || one_by_one_) return false;
    context_.hit_limit("a write to memory that it cannot take back, such as the C library's");
  }
  if (lies_in(native.old_heap, entry.address)) {
    const std::size_t place = word_of(entry.address) - word_of(native.old_heap.data());
    if (native.old_heap_freed[place / Memory::granule_bytes] == std::byte{0}) return true;
    fail_at(entry, "data-race", used_after_free);
  }
  const auto has_it = [&](Native::Stretch stretch) { return lies_in(stretch, entry.address); };
  return std::ranges::none_of(native.excused, has_it);
}

Suspects::Interest Accesses::note(Bytes bytes, Touch touch) {
  if (!standing_) {
    const ThreadRecord& record = context_.world.threads[context_.current];
    standing_ = suspects_.number_of({record.held, record.ended, record.lineage, record.children,
                                     static_cast<std::uint16_t>(context_.current)});
  }
  const std::uint64_t lessons = suspects_.lessons();
  const Suspects::Interest interest = suspects_.note(bytes, touch, *standing_);
  if (suspects_.lessons() != lessons) ending_.distrust();
  return interest;
}

// It is a write, which no other can race with yet, so a pointer must be handed over in order.
void Accesses::note_allocation(const void* block, std::size_t bytes) {
  const Offset first = memory_.offset_of(block);
  const Bytes all{first, first + static_cast<Offset>(bytes)};
  if (unwatched_ == 0 && note(all, Touch::write) == Suspects::Interest::suspect) {
    knowledge_.access(context_.current, all, Touch::write);
  }
  if (!one_by_one_) return;
  context_.report({.action = Action::allocate,
                   .thread = context_.current,
                   .object = block,
                   .size = static_cast<std::uint32_t>(bytes)},
                  nullptr);
}

void Accesses::deallocate(void* block) {
  const bool is_old = lies_in(context_.native->old_heap, block);
  if (!is_old && !memory_.is_state(block)) return;  // It is the C library's, which may keep it.
  std::size_t size = is_old ? mark_old_block_freed(block) : 0;
  if (memory_.contains(block)) size = context_.heaps.size_of(block);
  if (one_by_one_) {
    context_.report({.action = Action::deallocate,
                     .thread = context_.current,
                     .object = block,
                     .size = static_cast<std::uint32_t>(size)},
                    nullptr);
  }
  if (size == 0) {
    context_.fail("data-race", "A thread frees memory that is already free, or is no block.");
  }
  end_life(block, size, "A block is freed, and that is not ordered after another thread's access.");
  if (!is_old) context_.heaps.set_aside(block);
}

// malloc lets a block have the first half of the next one's first granule, which is its header.
std::size_t Accesses::mark_old_block_freed(const void* block) {
  const Native& native = *context_.native;
  const std::size_t first =
      (word_of(block) - word_of(native.old_heap.data())) / Memory::granule_bytes;
  if (native.old_heap_freed[first] != std::byte{0}) return 0;
  const std::size_t size = malloc_usable_size(pointer_of<void>(word_of(block)));
  const std::size_t granules = (size + Memory::granule_bytes - 1) / Memory::granule_bytes;
  std::ranges::fill(native.old_heap_freed.subspan(first, granules), std::byte{1});
  return size;
}

// The end of some bytes is a write that leaves no fact, since any later use is a fault of itself.
void Accesses::end_life(const void* start, std::size_t size, std::string_view message) {
  const Offset first = memory_.offset_of(start);
  const Bytes bytes{first, first + static_cast<Offset>(size)};
  if (unwatched_ == 0) {
    // A new frame may take this one's place, and then only this order of the two shows the race.
    const bool may_race = note(bytes, Touch::write) == Suspects::Interest::suspect;
    if (may_race) context_.use(pseudo::knowledge, Use::read);
    const std::optional<Rival> rival = knowledge_.rival_of(context_.current, bytes, Touch::write);
    if (rival) fail_in_race(*rival, message);
  }
  context_.races->forget_bytes(bytes);
}

void Accesses::pop_frames(const void* top) {
  const Offset lowest = suspects_.lowest_shared(context_.current);
  const bool is_own = memory_.contains(top) && memory_.owner_of(top) == context_.current;
  if (!is_own || memory_.offset_of(top) <= lowest) return;
  end_life(
      memory_.address_of(lowest), memory_.offset_of(top) - lowest,
      "A function returns, and that is not ordered after another thread's use of its variable.");
}

void Accesses::end_thread() {
  const std::size_t size = memory_.layout().locals_bytes;
  pop_frames(memory_.stack_top(context_.current));
  end_life(memory_.thread_pointer(context_.current) - size, size,
           "A thread ends, and that is not ordered after another's use of its thread_local.");
}

void Accesses::tell(const Entry& entry) {
  if (!one_by_one_) return;
  context_.report({.action = writes(entry.touch) ? Action::write : Action::read,
                   .thread = context_.current,
                   .object = entry.address,
                   .size = entry.size},
                  nullptr);
}

void Accesses::fail_at(const Entry& entry, std::string_view property, std::string_view message) {
  tell(entry);
  context_.fail(property, message);
  std::abort();
}

void Accesses::fail_in_race(const Rival& rival, std::string_view message) {
  const Operation race{Action::race,
                       context_.current,
                       memory_.address_of(rival.byte),
                       std::uint64_t(rival.thread),
                       writes(rival.touch) ? 1U : 0U,
                       is_atomic(rival.touch)};
  if (one_by_one_) context_.report(race, nullptr);
  context_.fail("data-race", message);
  std::abort();
}

}  // namespace poolproof::checker::detail
