// malloc and its family, on the program's heaps. A new block is zeros.
#include <malloc.h>

#include <bit>
#include <cstring>

#include "frontends/instrumented/calls/table.hpp"

namespace poolproof::instrumented {
namespace {

void* allocate_aligned(std::size_t alignment, std::size_t size) {
  return allocate_in_program(size, std::bit_ceil(std::max(alignment, alignof(std::max_align_t))));
}

void* allocate_block(std::size_t size) { return allocate_aligned(1, size); }

void free_block(void* block) {
  if (block != nullptr) release_in_program(block);
}

std::size_t usable_size(void* block) {
  const Native::Stretch old = setting->native.old_heap;
  const bool is_old = word_of(block) - word_of(old.data()) < old.size();
  return is_old ? malloc_usable_size(block) : size_of_block(block);
}

// It always moves the block, as a real one may.
void* reallocate(void* block, std::size_t size) {
  void* const moved = size != 0 || block == nullptr ? allocate_block(size) : nullptr;
  const std::size_t kept = std::min(usable_size(block), size);
  note(block, kept, Touch::read);
  note(moved, kept, Touch::write);
  if (kept != 0) std::memcpy(moved, block, kept);
  free_block(block);
  return moved;
}

void* allocate_zeros(std::size_t count, std::size_t size) {
  std::size_t total = 0;
  if (__builtin_mul_overflow(count, size, &total)) return nullptr;
  void* const block = allocate_block(total);
  note(block, total, Touch::write);
  return block;
}

char* duplicate(const char* text, std::size_t most) {
  const std::size_t length = strnlen(text, most);
  void* const copy = allocate_zeros(length + 1, 1);
  note(text, std::min(length + 1, most), Touch::read);
  return static_cast<char*>(std::memcpy(copy, text, length));
}

}  // namespace

void add_heap_calls(Table& table) {
  table.add("malloc", allocate_block);
  table.add("calloc", allocate_zeros);
  table.add("realloc", reallocate);
  table.add("reallocarray", [](void* block, std::size_t count, std::size_t size) {
    return __builtin_mul_overflow(count, size, &size) ? nullptr : reallocate(block, size);
  });
  table.add("aligned_alloc memalign", allocate_aligned);
  table.add("posix_memalign", [](void** block, std::size_t alignment, std::size_t size) {
    written(*block) = allocate_aligned(alignment, size);
    return 0;
  });
  table.add("free", free_block);
  table.add("malloc_usable_size", usable_size);
  table.add("strndup", duplicate);
  table.add("strdup", [](const char* text) { return duplicate(text, SIZE_MAX / 2); });
}

}  // namespace poolproof::instrumented
