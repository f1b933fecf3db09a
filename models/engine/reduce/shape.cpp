#include "engine/reduce/shape.hpp"

#include <algorithm>
#include <bit>
#include <tuple>

#include "engine/semantics/footprint.hpp"

namespace poolproof::checker::detail {
namespace {

// What a renamed pointer leads to. No address has these bits.
enum class Target : std::uint8_t { nothing = 1, thread, block };

constexpr std::uint64_t pointer_to(Target target, std::uint64_t name = 0, std::uint64_t place = 0) {
  return std::uint64_t(target) << 62U | name << 32U | place;
}

constexpr std::uint64_t pointer_to_nothing(std::uint64_t pointer) {
  return pointer_to(Target::nothing, 0, pointer % Memory::move_bytes);
}

constexpr std::size_t granule_bytes = Memory::granule_bytes;

}  // namespace

Shape::Shape(Memory& memory) : memory_(memory), heaps_(memory), outlines_(memory) {
  for (int thread = 0; thread < world_.thread_count; ++thread) {
    for (std::size_t granule = 0; granule < world_.threads[thread].heap_granules; ++granule) {
      const std::byte* const place = memory.heap(thread) + granule * granule_bytes;
      const std::span<const std::byte> block = heaps_.block_around(place);
      if (block.data() == place && heaps_.is_anchored(place)) anchored_.push_back(block);
    }
  }
}

std::optional<Key> Shape::key() {
  const auto is_there = [&](auto block) { return heaps_.is_anchored(block.data()); };
  if (!std::ranges::all_of(anchored_, is_there)) return std::nullopt;
  memory_.commit();
  start_walk();
  walk_on();
  walk_from_strangers();
  walk_from_lost_blocks();
  add_handles();
  add_unjoined();
  add_facts();
  return digest_of(words_);
}

void Shape::start_walk() {
  words_.clear();
  blocks_ = anchored_;
  handle_arrays_.clear();
  threads_.clear();
  blocks_walked_ = threads_walked_ = granules_left_ = 0;
  thread_names_ = {};
  reachable_stacks_ = 0;
  std::size_t granules = 0;
  for (int thread = 0; thread < world_.thread_count; ++thread) {
    first_granules_[thread] = granules;
    granules += world_.threads[thread].heap_granules;
    granules_left_ += world_.threads[thread].granules_in_use;
  }
  block_names_.assign(granules, 0);
  for (const std::span<const std::byte> block : anchored_)
    granules_left_ -= block.size() / granule_bytes;

  // A thread whose number the program knows keeps it.
  for (const int thread : ThreadsIn{world_.numbered}) {
    next_thread_name_ = thread + 1;
    name_thread(thread);
  }
  next_thread_name_ = max_threads + 1;

  const auto identities = std::bit_cast<std::array<std::uint64_t, 4>>(world_.reused_identities);
  words_.insert(words_.end(), identities.begin(), identities.end());
  words_.push_back(std::uint64_t{world_.numbered} << 32U | world_.spare_identities);
  words_.push_back(world_.epoch * 2 + (world_.epoch_was_read ? 1 : 0));
  for (const World::Watcher watcher : world_.watchers) {
    if (watcher == nullptr) break;
    words_.push_back(word_of(watcher));
  }
  words_.push_back(0);
  words_.push_back(rename<true>(word_of(world_.context)));
}

template <bool names>
std::uint64_t Shape::rename(std::uint64_t pointer) {
  if (!memory_.may_move(pointer)) return pointer;
  const void* const address = pointer_of<void>(pointer);
  const int owner = memory_.owner_of(address);
  const std::uint64_t height = pointer - word_of(memory_.heap(owner));
  if (height / granule_bytes < world_.threads[owner].heap_granules) {
    Name name = block_names_[first_granules_[owner] + height / granule_bytes];
    if (name == 0 && heaps_.is_anchored(address)) return pointer;
    if (names && name == 0) name = name_block(owner, height / granule_bytes);
    if (name == 0) return pointer_to_nothing(pointer);
    return pointer_to(Target::block, name, pointer - word_of(blocks_[name - 1].data()));
  }
  const Memory::Region region = memory_.region_of(pointer);
  if (region == Memory::Region::none) return pointer;
  // Whatever is in no block and no frame is zeros, as a destroyed object is.
  const bool is_token = region == Memory::Region::token;
  const std::uint64_t depth = word_of(memory_.stack_top(owner)) - pointer;
  const bool in_frame = region == Memory::Region::stack &&
                        (world_.is_absent(owner) || depth <= world_.threads[owner].frame_bytes);
  if (!is_token && !in_frame) return pointer_to_nothing(pointer);
  if (names && in_frame) reachable_stacks_ |= only(owner);
  Name name = thread_names_[owner];
  if (names && name == 0) name = name_thread(owner);
  return pointer_to(Target::thread, name,
                    is_token ? ~memory_.place_in_slot(address) % (1UL << 32U) : depth);
}

Shape::Name Shape::name_thread(int thread) {
  if (includes(world_.unfinished, thread)) threads_.push_back(thread);
  return thread_names_[thread] = next_thread_name_++;
}

/// Returns 0 if no block is there.
Shape::Name Shape::name_block(int thread, std::size_t granule) {
  const std::span<const std::byte> block =
      heaps_.block_around(memory_.heap(thread) + granule * granule_bytes);
  if (block.empty() || heaps_.is_anchored(block.data())) return 0;
  blocks_.push_back(block);
  const std::size_t first = (block.data() - memory_.heap(thread)) / granule_bytes;
  const std::size_t count = block.size() / granule_bytes;
  std::fill_n(&block_names_[first_granules_[thread] + first], count, blocks_.size());
  granules_left_ -= count;
  return blocks_.size();
}

void Shape::add(const Outline& outline) {
  words_.push_back(outline.digest.low);
  words_.push_back(outline.digest.high);
  for (const std::uint64_t pointer : outline.pointers) words_.push_back(rename<true>(pointer));
}

// Blocks come first, because what is shared tells threads apart better than their numbers do.
void Shape::walk_on() {
  for (;;) {
    if (blocks_walked_ < blocks_.size()) {
      const std::span<const std::byte> block = blocks_[blocks_walked_++];
      Outline outline = outlines_.of_block(block);
      if (outline.only_handles && !outline.pointers.empty()) {
        handle_arrays_.push_back(blocks_walked_);
        outline.pointers = {};
      }
      const std::uint64_t low_byte = word_of(block.data()) % Memory::move_bytes;
      words_.push_back(2 * low_byte + (heaps_.is_home(block.data()) ? 1 : 0));
      add(outline);
    } else if (threads_walked_ < threads_.size()) {
      const int thread = threads_[threads_walked_++];
      words_.push_back(pointer_to(Target::thread, thread_names_[thread]));
      add(outlines_.of_thread(thread));
    } else {
      return;
    }
  }
}

// These are the threads that nothing leads to. They go in an order that their numbers do not
// decide, unless they look the same. It mostly outlasts a change in the blocks' names.
void Shape::walk_from_strangers() {
  std::array<std::tuple<std::uint64_t, std::uint64_t, int>, max_threads> looks{};
  std::size_t count = 0;
  for (const int thread : ThreadsIn{world_.unfinished}) {
    if (thread_names_[thread] != 0) continue;
    const Outline outline = outlines_.of_thread(thread);
    std::uint64_t targets = 0;
    for (const std::uint64_t pointer : outline.pointers) {
      targets = 3 * targets + (rename<false>(pointer) >> 32U);
    }
    looks[count++] = {outline.digest.low, targets, thread};
  }
  std::ranges::sort(std::span(looks).first(count));
  for (const auto& [digest, targets, thread] : std::span(looks).first(count)) {
    if (thread_names_[thread] == 0) name_thread(thread);
    walk_on();
  }
}

// The program may have a way to these that is no plain pointer, so they keep their addresses.
void Shape::walk_from_lost_blocks() {
  for (int thread = 0; granules_left_ != 0 && thread < world_.thread_count; ++thread) {
    for (std::size_t granule = 0; granule < world_.threads[thread].heap_granules; ++granule) {
      if (block_names_[first_granules_[thread] + granule] != 0) continue;
      if (name_block(thread, granule) == 0) continue;
      words_.push_back(word_of(blocks_.back().data()));
      walk_on();
    }
  }
}

// The order of such an array is left out. Each thread that it alone leads to has finished.
void Shape::add_handles() {
  for (const Name array : handle_arrays_) {
    const std::ptrdiff_t first = std::ssize(words_);
    for (const std::uint64_t handle : outlines_.of_block(blocks_[array - 1]).pointers) {
      words_.push_back(rename<true>(handle));
    }
    std::sort(words_.begin() + first, words_.end());
  }
}

// Steps conflict with none once their thread has joined all the others, so that must not depend on
// which state of a shape is run.
void Shape::add_unjoined() {
  ThreadSet unjoined = world_.started() & ~world_.unfinished;
  for (int thread = 0; thread < world_.thread_count; ++thread) {
    unjoined &= ~world_.threads[thread].joined;
  }
  add_threads(unjoined);
}

void Shape::add_threads(ThreadSet threads) {
  std::uint64_t names = 0;
  bool has_unnamed = false;
  for (const int thread : ThreadsIn{threads}) {
    if (thread_names_[thread] != 0) names |= std::uint64_t{1} << (thread_names_[thread] - 1);
    has_unnamed = has_unnamed || thread_names_[thread] == 0;
  }
  words_.insert(words_.end(), {names, has_unnamed ? 1U : 0U});
}

// Facts are sorted by numbers and addresses, so their hashes are summed.
void Shape::add_facts() {
  const auto rename_object = [&](Offset object) {
    if (object >= pseudo::old_store(0)) return rename<false>(word_of(memory_.address_of(object)));
    const Offset place = object - pseudo::fenced_by(0);
    return pointer_to(Target::thread, thread_names_[place % max_threads], 1 + place / max_threads);
  };
  Key sum;
  const std::ptrdiff_t first = std::ssize(words_);
  Knowledge(memory_).for_each_fact([&](Bytes bytes, Touch touch, ThreadSet threads, auto objects) {
    words_.push_back(rename_object(bytes.start));
    words_.push_back(std::uint64_t{bytes.end - bytes.start} << 8U | std::uint64_t(touch));
    add_threads(threads);  // What one with no name knew reaches thread 0 at a rest, and no other.
    for (const Offset object : objects) words_.push_back(rename_object(object));
    std::sort(words_.begin() + first + 4, words_.end());
    sum += digest_of(std::span(words_).subspan(first));
    words_.resize(first);
  });
  words_.insert(words_.end(), {sum.low, sum.high});
}

}  // namespace poolproof::checker::detail
