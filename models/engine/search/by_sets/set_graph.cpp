#include "engine/search/by_sets/set_graph.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "engine/search/components.hpp"

namespace poolproof::checker::detail {
namespace {

/// A thread's place in its own graph: its part among `parts`, or else one place for all the time
/// that it spends in the core.
std::uint32_t place_of(int thread, const Tuple& parts) {
  const auto own = std::ranges::find(parts, thread, thread_of);
  return own != parts.end() ? *own + max_threads : thread;
}

Arc way_of(int thread, const Rule& rule) {
  return {place_of(thread, rule.taken), place_of(thread, rule.given)};
}

}  // namespace

void SetGraph::add(CoreId from, const Rule& rule, CoreId to) {
  std::string text{char(rule.kind), char(rule.thread), char(rule.taken.size())};
  text += bytes_of(rule.taken.data(), rule.taken.size());
  text += bytes_of(rule.given.data(), rule.given.size());
  const std::uint32_t number = rule_numbers_.number_of(text);
  if (number == rules_.size()) rules_.push_back(rule);

  if (from >= links_.size()) links_.resize(from + 1);
  std::vector<Link>& links = links_[from];
  room_for_links_ -= links.capacity();
  // Links take much of the memory, so their room grows by a quarter instead of doubling.
  if (links.size() == links.capacity()) links.reserve(links.size() * 5 / 4 + 4);
  links.push_back({number, to});
  room_for_links_ += links.capacity();
  if (to != 0 && to != from) ++steps_between_cores_;
}

std::size_t SetGraph::bytes_used() const {
  return 2 * rule_numbers_.bytes_used() + links_.size() * (sizeof(std::vector<Link>) + 32) +
         room_for_links_ * sizeof(Link) + steps_between_cores_ * Components::bytes_per_arc;
}

// Most links stay at their core, and a copy of them all would be larger than the graph. So the
// components are found without those, and only one component's steps are held at a time.
bool SetGraph::may_cycle(Budget& budget) const {
  std::vector<CoreId> cores;
  std::vector<Arc> arcs;
  arcs.reserve(links_.size() + steps_between_cores_);
  for (CoreId core = 1; core < links_.size(); ++core) {
    cores.push_back(core);
    arcs.emplace_back(core, core);
    for (const Link& link : links_[core]) {
      if (is_step(link) && link.to != core) arcs.emplace_back(core, link.to);
    }
  }
  const Components components(std::move(arcs));
  std::ranges::sort(cores, {}, [&](CoreId core) { return components.of(core); });
  for (auto next = cores.begin(); next != cores.end();) {
    const std::uint32_t component = components.of(*next);
    std::vector<Step> inside;
    for (; next != cores.end() && components.of(*next) == component; ++next) {
      for (const Link& link : links_[*next]) {
        if (!is_step(link) || components.of(link.to) != component) continue;
        inside.push_back({*next, link.to, link.rule});
      }
    }
    if (may_cycle_among(std::move(inside), budget)) return true;
  }
  return false;
}

// A cycle of whole states goes round a cycle of cores, as these steps do, and takes each thread
// round a cycle of its own places. Steps that fail one test are dropped, and the rest take the
// other test again, until none is left or all pass both.
bool SetGraph::may_cycle_among(std::vector<Step> steps, Budget& budget) const {
  if (steps.empty()) return false;
  if (!budget.has_time()) return true;
  std::vector<Arc> arcs;
  for (const Step& step : steps) {
    const Rule& rule = rules_[step.rule];
    // A step moves other threads too: one that it wakes leaves the core.
    ThreadSet moved = only(rule.thread);
    for (const Part part : rule.taken) moved |= only(thread_of(part));
    for (const Part part : rule.given) moved |= only(thread_of(part));
    for (; moved != 0; moved &= moved - 1) arcs.push_back(way_of(first_of(moved), rule));
  }
  const Components places(std::move(arcs));
  const std::size_t dropped = std::erase_if(steps, [&](const Step& step) {
    const Rule& rule = rules_[step.rule];
    return !places.on_a_cycle(way_of(rule.thread, rule));
  });
  if (dropped == 0) return true;
  if (steps.empty()) return false;
  for (auto& [label, inside] : cyclic_components(steps)) {
    if (may_cycle_among(std::move(inside), budget)) return true;
  }
  return false;
}

}  // namespace poolproof::checker::detail
