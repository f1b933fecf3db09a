// What a trace calls the threads, objects and addresses of one execution.
//
// Invariant: a name depends only on the order of appearance, since addresses change between runs.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>

#include <poolproof/checker/search.hpp>

#include "engine/state/world.hpp"

namespace poolproof::checker::detail {

class Names {
 public:
  explicit Names(Observer* observer = nullptr) : observer_(observer) {
    threads_[0] = "main";
    for (int each = 1; each < max_threads; ++each)
      threads_[each] = "thread " + std::to_string(each);
  }

  std::string& thread(std::size_t number) { return threads_[number]; }

  /// "main, thread 1 and thread 2"
  std::string threads(ThreadSet set) const {
    std::string text;
    for (const int each : ThreadsIn{set}) {
      set &= ~only(each);
      if (!text.empty()) text += set == 0 ? " and " : ", ";
      text += threads_[each];
    }
    return text;
  }

  /// "mutex 2", unless the observer knows better.
  std::string object(const void* place, const std::string& kind, std::size_t size = 0) {
    std::string given = observer_ != nullptr ? observer_->name_of(place, size) : "";
    if (!given.empty()) return given;
    const auto [entry, is_new] = objects_.try_emplace(place);
    if (is_new) entry->second = kind + " " + std::to_string(++counts_[kind]);
    return entry->second;
  }

  void forget(const void* place) { objects_.erase(place); }

  std::string address(std::uint64_t value) {
    if (value == 0) return "null";
    const auto entry = addresses_.try_emplace(value, addresses_.size() + 1).first;
    return "address " + std::to_string(entry->second);
  }

 private:
  Observer* observer_;
  std::array<std::string, max_threads> threads_;
  std::map<const void*, std::string> objects_;
  std::map<std::string, int> counts_;
  std::map<std::uint64_t, std::size_t> addresses_;
};

}  // namespace poolproof::checker::detail
