// Runs of words, each stored once under its key. Forked processes may share it, as they do a
// VisitedSet.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include "engine/search/visited_set.hpp"

namespace poolproof::checker::detail {

using Words = std::span<const std::uint64_t>;

template <class T>
Words words_of(const T& object) {
  static_assert(sizeof object % sizeof(std::uint64_t) == 0);
  return {pointer_of<std::uint64_t>(word_of(&object)), sizeof object / sizeof(std::uint64_t)};
}

template <class T>
void append(std::vector<std::uint64_t>& words, const T* first, std::size_t count = 1) {
  const std::size_t end = words.size();
  words.resize(end + (count * sizeof(T) + 7) / 8);
  if (count != 0) std::memcpy(&words[end], first, count * sizeof(T));
}

/// Takes from the front of `words` what append() put there.
template <class T>
void take(Words& words, T* first, std::size_t count = 1) {
  if (count != 0) std::memcpy(static_cast<void*>(first), words.data(), count * sizeof(T));
  words = words.subspan((count * sizeof(T) + 7) / 8);
}

class Depot {
 public:
  /// Counted from 1, with gaps once it is shared.
  using Id = std::uint32_t;

  /// Or 0.
  Id find(const Key& key) const { return index_.find(key); }

  /// If another process has just used the key, its words are the ones that stay.
  Id add(const Key& key, Words words) {
    const std::uint32_t place = words_.add_places(words.size() + 1);
    words_[place] = words.size();
    std::ranges::copy(words, &words_[place] + 1);
    return index_.insert(key, place, {}).first;
  }

  Id intern(Words words) {
    const Key key = digest_of(words);
    const Id known = find(key);
    return known != 0 ? known : add(key, words);
  }

  /// They are good until the next is added.
  Words operator[](Id id) const {
    const std::uint64_t& count = words_[index_[id].parent];
    return {&count + 1, count};
  }
  const Key& key_of(Id id) const { return index_[id].key; }

  /// With the processes that are forked from now on, each of which must call drop_batch().
  void share(std::size_t memory_bytes) {
    index_ = index_.shared_copy(memory_bytes / 4);
    words_ = words_.shared_copy(memory_bytes);
  }
  void drop_batch() { index_.drop_batch(); }

  std::size_t bytes_used() const {
    return index_.bytes_used() + words_.size() * sizeof(std::uint64_t);
  }
  bool full() const { return index_.full() || words_.full(); }

 private:
  VisitedSet index_{false};  ///< A state's parent is the place of its words.
  Log<std::uint64_t> words_;
};

/// All that the processes of one pass by sets have in common.
struct Depots {
  Depot cores;
  Depot lines;
  Depot parts;
  Depot rules;

  auto all() { return std::array{&cores, &lines, &parts, &rules}; }
};

}  // namespace poolproof::checker::detail
