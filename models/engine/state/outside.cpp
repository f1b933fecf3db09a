#include "engine/state/outside.hpp"

#include <cstring>
#include <utility>

namespace poolproof::checker::detail {
namespace {

using Block = std::uint64_t __attribute__((vector_size(32), may_alias));

#ifdef __x86_64__
[[gnu::target_clones("avx2", "default")]]
#endif
void exclusive_or(void* result, const void* one, const void* other, std::size_t bytes) {
  for (std::size_t index = 0; index < bytes / sizeof(Block); ++index) {
    static_cast<Block*>(result)[index] =
        static_cast<const Block*>(one)[index] ^ static_cast<const Block*>(other)[index];
  }
}

}  // namespace

std::size_t Outside::bytes_of(const Regions& regions) {
  std::size_t bytes = 0;
  for (const std::span<std::byte> region : regions) bytes += region.size();
  return bytes;
}

Outside::Outside(Regions regions, std::byte* mirrors)
    : regions_(std::move(regions)),
      mirrors_(mirrors),
      first_(bytes_of(regions_) + page_bytes, Sharing::copied),
      is_adopted_(first_.size() / page_bytes, Sharing::copied),
      adopted_(first_.size() / page_bytes, Sharing::copied) {}

std::byte* Outside::address_of(std::size_t place) const {
  for (const std::span<std::byte> region : regions_) {
    if (place < region.size()) return &region[place];
    place -= region.size();
  }
  return nullptr;
}

void Outside::protect(int access) const {
  for (const std::span<std::byte> region : regions_) {
    if (mprotect(region.data(), region.size(), access) != 0) throw std::bad_alloc();
  }
}

void Outside::borrow(bool eagerly) {
  if (!eagerly) return protect(PROT_READ);
  for (std::size_t place = 0; place < bytes_of(regions_); place += page_bytes) {
    keep_first_values(place);
  }
}

void Outside::give_back() {
  protect(PROT_READ | PROT_WRITE);
  for (const std::size_t place : adopted()) {
    std::memcpy(address_of(place), &first_[place], page_bytes);
    is_adopted_[place / page_bytes] = false;
  }
  adopted_count_ = 0;
}

bool Outside::adopt(const void* address) {
  const std::size_t place = place_of(address);
  if (place == nowhere || is_adopted_[place / page_bytes]) return false;
  const std::size_t page = place / page_bytes * page_bytes;
  keep_first_values(page);
  return mprotect(address_of(page), page_bytes, PROT_READ | PROT_WRITE) == 0;
}

void Outside::keep_first_values(std::size_t place) {
  std::memcpy(&first_[place], address_of(place), page_bytes);
  is_adopted_[place / page_bytes] = true;
  adopted_[adopted_count_++] = place;
}

void Outside::update_mirrors() const {
  for (const std::size_t place : adopted()) {
    exclusive_or(mirrors_ + place, address_of(place), &first_[place], page_bytes);
  }
}

void Outside::follow_mirror(std::size_t place, std::size_t bytes) const {
  exclusive_or(address_of(place), mirrors_ + place, &first_[place], bytes);
}

}  // namespace poolproof::checker::detail
