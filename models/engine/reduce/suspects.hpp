// Learns which bytes of a native program could be in a race, so that the state need only know of
// the accesses to those. Bytes are no suspects while each two conflicting accesses to them, in all
// executions so far, were by one thread, under one mutex, or parted by a start or a join.
//
// Invariant: bytes only ever become suspects, and lessons() counts each time that some do. An
// execution during which it rises may have passed a race unseen, and must be repeated.
#pragma once

#include <tsl/robin_map.h>

#include <array>
#include <cstdint>
#include <map>
#include <vector>

#include "engine/semantics/races.hpp"

namespace poolproof::checker::detail {

class Suspects {
 public:
  /// What orders a thread's accesses whatever the schedule. The fields are as in ThreadRecord.
  struct Standing {
    Held held;
    ThreadSet ended;
    std::array<std::uint16_t, 4> lineage;
    std::uint16_t children;
    std::uint16_t thread;

    auto operator<=>(const Standing&) const = default;
  };

  enum class Interest : std::uint8_t { none, shared, suspect };

  Suspects() { lowest_shared_.fill(~Offset{0}); }

  std::uint64_t lessons() const { return lessons_; }

  std::uint32_t number_of(const Standing& standing);

  /// Learns of an access, and says the most that is known of any of its bytes.
  Interest note(Bytes bytes, Touch touch, std::uint32_t standing);

  /// No other thread has touched a thread's stack below this, so its own accesses there, which are
  /// most of all, need not be noted.
  Offset lowest_shared(int thread) const { return lowest_shared_[thread]; }
  void share_stack(int thread, Offset from);

  /// What a forked process has learned, as values that it can send.
  struct Record {
    std::uint64_t bytes;
    std::uint64_t touch;
    Offset line;
    Standing standing;
  };
  struct Records {
    std::array<Offset, max_threads> lowest_shared{};
    std::vector<Record> users;
  };
  Records records() const;
  void absorb(const Records& records);

 private:
  using Mask = std::uint64_t;  ///< One bit for each byte of a line.

  struct User {
    Mask bytes;
    std::uint32_t standing;
    Touch touch;
  };

  struct Usage {
    Mask shared = 0;
    Mask suspect = 0;
    std::vector<User> users;
  };

  void add(Usage& usage, User user);

  tsl::robin_map<Offset, Usage> lines_;
  std::map<Standing, std::uint32_t> numbers_;
  std::vector<Standing> standings_;
  std::array<Offset, max_threads> lowest_shared_{};
  std::uint64_t lessons_ = 0;
};

}  // namespace poolproof::checker::detail
