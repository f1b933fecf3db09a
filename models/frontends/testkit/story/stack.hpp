// The calls in progress on a thread's stack, and where their variables lie.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "frontends/testkit/story/objects.hpp"

namespace poolproof::check::story {

struct Frame {
  std::uintptr_t call = 0;    ///< An address within the instruction that it is at.
  std::uintptr_t bottom = 0;  ///< Its stack pointer.
  std::uintptr_t top = 0;     ///< Its caller's.
  std::uintptr_t base = 0;    ///< Its frame pointer.
};

/// The innermost first.
using Stack = std::vector<Frame>;

/// Unwinds the caller's stack, and gives it to `work`, which runs on a stack of its own. A checked
/// thread's has too little room for libdw, and what was left on it would become program state.
void with_stack(const std::function<void(const Stack&)>& work);

/// What the place of a variable is reckoned from.
struct Bearings {
  const Module* module = nullptr;
  Entry function;  ///< That owns the frame.
  Frame frame;
  std::uintptr_t thread_pointer = 0;
};

/// The address of a variable, or 0 if it has none just now.
std::uintptr_t address_of(const Entry& variable, const Bearings& bearings, const Objects& objects);

}  // namespace poolproof::check::story
