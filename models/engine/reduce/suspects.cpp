#include "engine/reduce/suspects.hpp"

#include <algorithm>

namespace poolproof::checker::detail {
namespace {

using Standing = Suspects::Standing;

/// Whether `later` has joined the other's thread, or descends from one that it went on to start.
bool comes_before(const Standing& earlier, const Standing& later) {
  const auto is_later_child = [&](std::uint16_t birth) {
    return birth % max_threads == earlier.thread && birth / max_threads > earlier.children;
  };
  return includes(later.ended, earlier.thread) ||
         std::ranges::any_of(later.lineage, is_later_child);
}

bool always_ordered(const Standing& one, const Standing& other) {
  return share_a_lock(one.held, other.held) || comes_before(one, other) || comes_before(other, one);
}

/// The table takes a key's low bits as they are, and those of each thread's heap are alike.
Offset scrambled(Offset line) { return (line ^ line >> 13U) * 0x9E3779B1U; }

}  // namespace

std::uint32_t Suspects::number_of(const Standing& standing) {
  const auto [entry, is_new] = numbers_.try_emplace(standing, standings_.size());
  if (is_new) standings_.push_back(standing);
  return entry->second;
}

Suspects::Interest Suspects::note(Bytes bytes, Touch touch, std::uint32_t standing) {
  constexpr Offset width = Memory::line_bytes;
  Interest most = Interest::none;
  for (Offset start = bytes.start; start < bytes.end;) {
    const Offset count = std::min(bytes.end - start, width - start % width);
    const Mask mask = ~Mask{0} >> (width - count) << start % width;
    Usage& usage = lines_[scrambled(start / width)];
    add(usage, {mask, standing, touch});
    if ((usage.shared & mask) != 0) most = std::max(most, Interest::shared);
    if ((usage.suspect & mask) != 0) most = Interest::suspect;
    start += count;
  }
  return most;
}

void Suspects::add(Usage& usage, User user) {
  const auto known = std::ranges::find_if(usage.users, [&](const User& each) {
    return each.standing == user.standing && each.touch == user.touch;
  });
  if (known == usage.users.end()) {
    usage.users.push_back(user);
  } else if ((user.bytes & ~known->bytes) == 0) {
    return;
  } else {
    known->bytes |= user.bytes;
  }
  const Standing& own = standings_[user.standing];
  for (const User& other : usage.users) {
    const Standing& theirs = standings_[other.standing];
    if (theirs.thread == own.thread || !conflict(user.touch, other.touch)) continue;
    const Mask common = user.bytes & other.bytes;
    usage.shared |= common;
    if ((common & ~usage.suspect) == 0 || always_ordered(own, theirs)) continue;
    usage.suspect |= common;
    ++lessons_;
  }
}

void Suspects::share_stack(int thread, Offset from) {
  constexpr Offset neighbours = 256;  // So that one lesson serves for a frame.
  if (from >= lowest_shared_[thread]) return;
  lowest_shared_[thread] = from / neighbours * neighbours;
  ++lessons_;
}

Suspects::Records Suspects::records() const {
  Records all{lowest_shared_};
  for (const auto& [line, usage] : lines_) {
    for (const User& user : usage.users) {
      all.users.push_back({user.bytes, std::uint64_t(user.touch), line, standings_[user.standing]});
    }
  }
  return all;
}

// Two processes may each have seen one side of a conflict.
void Suspects::absorb(const Records& records) {
  for (int thread = 0; thread < max_threads; ++thread) {
    share_stack(thread, records.lowest_shared[thread]);
  }
  for (const Record& user : records.users) {
    add(lines_[user.line], {user.bytes, number_of(user.standing), Touch(user.touch)});
  }
}

}  // namespace poolproof::checker::detail
