#include "engine/state/moved_stack.hpp"

#include <array>
#include <bit>

#include "engine/state/invariant.hpp"

namespace poolproof::checker::detail {

// glibc saves rbx, rbp, r12 to r15, rsp and rip. It disguises three of them by a secret of the
// process's, and a rotation.
relacy::Registers MovedStack::follow(const relacy::Registers& registers) const {
  POOLPROOF_INVARIANT(is_possible);
  constexpr std::size_t frame_pointer = 1;
  constexpr std::size_t stack_pointer = 6;
  constexpr int rotation = 17;
  std::uint64_t secret = 0;
#ifdef __x86_64__
  asm("mov %%fs:0x30, %0" : "=r"(secret));
#endif
  using Saved = std::array<std::uint64_t, sizeof registers / sizeof secret>;
  auto words = std::bit_cast<Saved>(registers);
  for (std::size_t index = 0; index <= stack_pointer; ++index) {
    const bool is_disguised = index == frame_pointer || index == stack_pointer;
    const std::uint64_t word =
        is_disguised ? std::rotr(words[index], rotation) ^ secret : words[index];
    POOLPROOF_INVARIANT(index != stack_pointer || old_top - word <= bytes);
    words[index] = is_disguised ? std::rotl(follow(word) ^ secret, rotation) : follow(word);
  }
  return std::bit_cast<relacy::Registers>(words);
}

}  // namespace poolproof::checker::detail
