#include "engine/semantics/meaning.hpp"

#include <utility>

namespace poolproof::checker::detail {

// This declares one overload for each Action, so that the enum is the only list of them.
template <Action action>
Meaning definition_of() {
  extern Meaning define(Of<action>);
  return define(Of<action>());
}

void define_meanings() {
  const auto define_each = []<std::size_t... index>(std::index_sequence<index...>) {
    meanings = {definition_of<static_cast<Action>(index)>()...};
  };
  define_each(std::make_index_sequence<meanings.size()>());
}

}  // namespace poolproof::checker::detail
