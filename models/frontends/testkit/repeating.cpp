#include "frontends/testkit/repeating.hpp"

#include <fmt/core.h>
#include <sys/single_threaded.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <fstream>
#include <string>
#include <tuple>
#include <utility>

#include <poolproof/checker/detail/calls.hpp>

#include "support/symbols.hpp"

extern "C" void* __libc_stack_end;

namespace poolproof::check::detail {
namespace {

using checker::detail::pointer_of;
using checker::detail::word_of;

constexpr std::uint64_t runs_to_repeat = 4;
constexpr std::size_t main_stack_bytes = std::size_t{8} << 20U;

// The sizes that malloc caches.
constexpr std::size_t largest_cached = 1032;
constexpr std::size_t size_step = 16;

/// Uses up the free space in glibc's main heap, so that malloc has no more cause to write there,
/// and returns that heap. The blocks are never freed: this is a child that ends with its search.
std::string_view seal_heap() {
  constexpr int handlers_in_a_part = 32;

  std::setvbuf(stdout, nullptr, _IONBF, 0);  // Its buffer is on the heap.
  std::uintptr_t start = 0;
  std::ifstream maps("/proc/self/maps");
  for (std::string line; start == 0 && std::getline(maps, line);) {
    if (line.ends_with("[heap]")) start = std::stoull(line, nullptr, 16);
  }
  maps.close();

  const std::uintptr_t limit = word_of(sbrk(0));
  std::uintptr_t end = start;
  for (std::size_t size = largest_cached; start != 0 && size > size_step; size -= size_step) {
    for (std::uintptr_t block = 0; (block = word_of(std::malloc(size))) != 0 && block < limit;) {
      end = std::max(end, block);
    }
  }
  // The checker's own static objects add to the list of exit handlers. Start a new part of that.
  for (int i = 0; i < handlers_in_a_part; ++i) std::atexit([] {});
  return {pointer_of<const char>(start), end - start};
}

/// The parts of a sealed heap before and after malloc's cache. That is a block like any other, and
/// where it lies depends on glibc's version. So this looks at what a free of each size changes.
std::array<std::string_view, 2> around_cache(std::string_view heap) {
  constexpr std::size_t word = sizeof(void*);
  std::array<void* volatile, largest_cached / size_step> blocks{};
  for (std::size_t i = 0; i < blocks.size(); ++i)
    blocks[i] = std::malloc(largest_cached - i * size_step);
  std::string before(std::max(heap.size(), largest_cached + 1), '\0');  // Too large to be cached.
  heap.copy(before.data(), heap.size());
  for (void* const block : blocks) std::free(block);

  const std::string_view then(before.data(), heap.size());
  const std::size_t first = std::ranges::mismatch(heap, then).in1 - heap.begin();
  if (first == heap.size()) return {heap};
  const std::size_t end =
      heap.rend() - std::mismatch(heap.rbegin(), heap.rend(), then.rbegin()).first;
  return {heap.substr(0, first / word * word),
          heap.substr(std::min((end + word - 1) / word * word, heap.size()))};
}

/// The first exception fills in tables of the unwinder's, which a static link puts among the
/// user's.
void prime_unwinder() {
  try {
    throw std::exception();
  } catch (const std::exception&) {
    return;
  }
}

bool is_users_variable(std::string_view name) {
  constexpr std::string_view guard = "guard variable for ";
  if (name.starts_with(guard)) name.remove_prefix(guard.size());
  constexpr std::array owners{"poolproof::checker::",
                              "poolproof::check::detail::",
                              "poolproof::support::",
                              "nlohmann::",
                              "rl::",
                              "tsl::",
                              "testing::",
                              "std::",
                              "__",
                              "frame_hdr_cache"};
  return !name.empty() &&
         std::ranges::none_of(owners, [&](const char* owner) { return name.starts_with(owner); });
}

}  // namespace

void require_repetition(const checker::Program& program, const checker::Limits& limits) {
  using Step = std::tuple<checker::Action, int, const void*, std::uint64_t, std::uint64_t>;
  std::vector<Step> steps;
  const auto listen = [&](const checker::Operation& step) {
    if (step.action == checker::Action::remark) return;
    steps.emplace_back(step.action, step.thread, step.object, step.before, step.after);
  };
  // A native program's first run may go past a race, so a listener would hear too much of it.
  const bool is_native = program.native != nullptr;
  const auto repeat = [&](const checker::Choices& choices) {
    if (is_native) checker::follow(program, choices, listen);
    const std::vector<Step> first = std::exchange(steps, {});
    checker::follow(program, choices, listen);
    const auto [one, other] = std::ranges::mismatch(first, steps);
    if (one != first.end() && other != steps.end()) {
      throw checker::Diverged(
          fmt::format("two runs of it differ at step {}", one - first.begin() + 1));
    }
    steps.clear();
  };
  checker::sample(program, {.runs = runs_to_repeat,
                            .stop_at_first = true,
                            .on_execution = repeat,
                            .limits = limits,
                            .on_operation = is_native ? checker::Listener() : listen});
}

OuterMemory::OuterMemory(const void* frame, Heap heap)
    : single_threaded_(__libc_single_threaded != 0) {
  prime_unwinder();
  // Another thread has another heap, and keeps the checker's thread-local variables on its stack.
  if (word_of(__libc_stack_end) - word_of(frame) < main_stack_bytes) {
    if (heap == Heap::users) {
      for (const std::string_view part : around_cache(seal_heap())) {
        copies_.push_back({"memory from outside it, such as a member of the fixture", part});
      }
    }
    copies_.push_back(
        {"a local variable from outside it",
         {static_cast<const char*>(frame), static_cast<const char*>(__libc_stack_end)}});
  }
  for (const auto& [name, address, size] : static_variables()) {
    if (!is_users_variable(name)) continue;
    copies_.push_back({fmt::format("the static variable `{}`", name), {address, size}});
  }
}

void OuterMemory::require_unchanged() const {
  if (single_threaded_ && __libc_single_threaded == 0) {
    throw checker::BadProgram("The body starts a real thread. It must use CheckedSync throughout.");
  }
  for (const Copy& copy : copies_) {
    if (copy.now == copy.before) continue;
    throw checker::BadProgram(fmt::format(
        "The body writes to {}. The checker can take back only what the body makes.", copy.what));
  }
}

}  // namespace poolproof::check::detail
