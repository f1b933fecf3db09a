// Small random programs of NamelessThreads that run the same code, or only look as if they did.
// Their outcome is what the threads saw, in no order.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include <poolproof/checker/nameless.hpp>

#include "support.hpp"

namespace poolproof::checker::test {

inline void run_twins(int count, const Body& body) {
  std::vector<NamelessThread> threads;
  threads.reserve(count);
  for (int twin = 0; twin < count; ++twin) threads.emplace_back([&] { body(); });
  for (NamelessThread& thread : threads) thread.join();
}

inline void run_both(const Body& first, const Body& second) {
  std::array threads{NamelessThread([&] { first(); }), NamelessThread([&] { second(); })};
  for (NamelessThread& thread : threads) thread.join();
}

/// It leaves no handle behind, by which a walk would come to the thread.
[[gnu::noinline]] inline void start_detached(const Body& body) {
  NamelessThread([&] { body(); }).detach();
}

inline Program movable(const Body& body) {
  return {.main = body, .nameless = true, .movable = true};
}

struct Lookalikes {
  enum class Op : std::uint8_t {
    load,
    add,
    compare,
    count_under_lock,
    hold,      ///< Adds while it holds the mutex, or else sees that another does.
    own_lock,  ///< Adds while it holds a mutex of its own.
    push,      ///< A new block, onto a list.
    pop,
    own_load,
    own_add,
    meddle,  ///< With the atomic of the thread that was started first.
    wait,
    notify,
    write_plain,
    read_plain,
    claim,  ///< Notes its id, or sees whether it was the one that did.
    spawn,
    tell_number,
    spin,
  };

  /// Where the threads keep what tells them apart.
  enum class Secret : std::uint8_t { nowhere, on_the_stack, on_the_heap };

  explicit Lookalikes(std::uint32_t seed);

  void run() const;
  std::string describe() const;

  std::vector<Op> code;
  int threads;
  Secret secret;
};

}  // namespace poolproof::checker::test
