#include "engine/search/by_sets/rule.hpp"

#include <algorithm>
#include <array>
#include <ranges>

namespace poolproof::checker::detail {

std::vector<Place> Rule::parts(Place Change::* which) const {
  std::vector<Place> found;
  for (const Change& change : changes) {
    if ((change.*which).level != no_level) found.push_back(change.*which);
  }
  std::ranges::sort(found);
  return found;
}

TupleSets::Set Rule::apply(TupleSets& sets, TupleSets::Set target, TupleSets::Set source) const {
  if (replaces())
    return sets.add_replaced(target, source, changes[0].before, changes[0].after.part);
  const std::vector<Place> taken = parts(&Change::before);
  for (const Place place : taken | std::views::reverse) source = sets.remove(source, place);
  source = sets.reorder(source, order);
  for (const Place place : parts(&Change::after)) source = sets.insert(source, place);
  return sets.unite(target, source);
}

void Rule::encode(std::vector<std::uint64_t>& words) const {
  words.assign({std::uint64_t(kind), changes.size(), order.size()});
  append(words, changes.data(), changes.size());
  append(words, order.data(), order.size());
}

Rule Rule::decode(Words words) {
  Rule rule{Kind(words[0]), std::vector<Change>(words[1]), std::vector<std::uint8_t>(words[2])};
  words = words.subspan(3);
  take(words, rule.changes.data(), rule.changes.size());
  take(words, rule.order.data(), rule.order.size());
  return rule;
}

}  // namespace poolproof::checker::detail
