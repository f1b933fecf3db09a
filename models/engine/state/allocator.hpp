// What allocator.cpp needs to know to send a program's allocations to the checker's heaps.
//
// Invariant: what is allocated on the program's side is in its state, and nothing else is.
#pragma once

#include <cstddef>
#include <cstdint>

namespace poolproof::checker::detail {

/// Whose code is running on this operating-system thread.
enum class Side : std::uint8_t {
  checker,  ///< Or its caller, or an Observer.
  program,
  predicate,  ///< The program's, but for a thread that waits in model::await.
};

extern constinit thread_local Side side;

void* allocate_in_program(std::size_t bytes, std::size_t alignment);

/// Returns false if the block belongs to malloc.
bool release_in_program(void* block);

}  // namespace poolproof::checker::detail
