// Finds a state in the visited set by its Shape. That is slow beside its plain key, so the states
// that were met lately are remembered by those too.
#pragma once

#include <cstddef>
#include <utility>

#include "engine/reduce/shape.hpp"
#include "engine/search/visited_set.hpp"

namespace poolproof::checker::detail {

class Renamings {
 public:
  Renamings(Memory& memory, Findings& findings) : shape_(memory), findings_(findings) {}

  /// As VisitedSet::insert, for the state that the memory holds, whose plain key this is.
  std::pair<StateId, bool> insert(VisitedSet& states, const Key& key, StateId parent,
                                  Transition from_parent) {
    const std::optional<Key> shape = shape_.key();
    if (!shape) findings_.needs_names = true;
    const auto [id, is_new] = states.insert(shape.value_or(key), parent, from_parent);
    place_of(key) = {key, id};
    return {id, is_new};
  }

  /// The state that had this plain key, or 0 if none is remembered.
  StateId recall(const Key& key) const { return place_of(key).key == key ? place_of(key).id : 0; }

 private:
  static constexpr std::size_t places = 1 << 14U;

  struct Recent {
    Key key;
    StateId id;
  };

  Recent& place_of(const Key& key) const { return recent_[key.low % places]; }

  Shape shape_;
  Findings& findings_;
  Pages<Recent> recent_{places, Sharing::copied};
};

}  // namespace poolproof::checker::detail
