// State that lies outside the arena: a program's globals, and what it had before the search began.
//
// Such memory is write-protected, and a page is adopted at its first write, whoever makes it. Each
// adopted page has a mirror in the arena, which holds its bytes XOR their first values.
//
// Invariant: a page that is not adopted has its first values, and its mirror is zeros. So the key
// does not depend on which pages have been adopted.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "engine/state/pages.hpp"

namespace poolproof::checker::detail {

/// Whole pages that can be read and written.
using Regions = std::vector<std::span<std::byte>>;

class Outside {
 public:
  static constexpr std::size_t page_bytes = 4096;
  static constexpr std::size_t nowhere = SIZE_MAX;

  static std::size_t bytes_of(const Regions& regions);

  /// The mirrors lie end to end from `mirrors`, in the order of the regions.
  Outside(Regions regions, std::byte* mirrors);

  /// How far into the mirrors an address belongs, or `nowhere`.
  std::size_t place_of(const void* address) const {
    std::size_t before = 0;
    for (const std::span<std::byte> region : regions_) {
      const auto into = std::size_t(static_cast<const std::byte*>(address) - region.data());
      if (into < region.size()) return before + into;
      before += region.size();
    }
    return nowhere;
  }
  std::byte* address_of(std::size_t place) const;

  /// Takes the present values as the first. `eagerly` adopts every page now, so that none faults.
  void borrow(bool eagerly);

  /// Puts the first values back, and lifts the protection.
  void give_back();

  /// For the handler of a fault. Returns false if the fault has another cause.
  bool adopt(const void* address);

  /// The places of the adopted pages.
  std::span<const std::size_t> adopted() const { return {adopted_.data(), adopted_count_}; }

  void update_mirrors() const;

  /// Makes these bytes what their mirror says.
  void follow_mirror(std::size_t place, std::size_t bytes) const;

 private:
  void protect(int access) const;
  void keep_first_values(std::size_t place);

  Regions regions_;
  std::byte* mirrors_;

  // These are not vectors, because a signal handler adds to them.
  Pages<std::byte> first_;
  Pages<bool> is_adopted_;
  Pages<std::size_t> adopted_;
  std::size_t adopted_count_ = 0;
};

}  // namespace poolproof::checker::detail
