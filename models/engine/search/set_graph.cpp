#include "engine/search/set_graph.hpp"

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
  if (links.size() == links.capacity()) links.reserve(links.size() * 5 / 4 + 4);
  links.push_back({number, to});
  room_for_links_ += links.capacity();
  steps_between_cores_ += to != 0 && to != from ? 1 : 0;
}

std::size_t SetGraph::bytes_used() const {
  return 2 * rule_numbers_.bytes_used() + links_.size() * (sizeof(std::vector<Link>) + 32) +
         room_for_links_ * sizeof(Link) +
         steps_between_cores_ * (sizeof(Arc) + sizeof(std::uint32_t));
}

// This is may_cycle_among for the whole graph, without a copy of every step.
bool SetGraph::may_cycle() const {
  const auto for_each_step = [&](CoreId from, auto visit) {
    for (const Link& link : links_[from]) {
      if (link.to != 0 && rule_of(link).kind == Rule::Kind::step) visit(Step{from, link});
    }
  };
  std::vector<Arc> arcs;
  arcs.reserve(steps_between_cores_);
  for (CoreId core = 1; core < links_.size(); ++core) {
    for_each_step(core, [&](const Step& step) {
      if (step.link.to != core) arcs.push_back({core, step.link.to});
    });
  }
  const std::vector<std::uint32_t> components = components_of(std::move(arcs));

  std::vector<Step> on_cycles;
  auto component = components.begin();
  for (CoreId core = 1; core < links_.size(); ++core) {
    std::vector<Step> own;
    bool alone = true;
    for_each_step(core, [&](const Step& step) {
      if (step.link.to != core && *component++ == on_no_cycle) return;
      alone = alone && step.link.to == core;
      own.push_back(step);
    });
    if (alone && may_cycle_among(own)) return true;
    if (!alone) on_cycles.insert(on_cycles.end(), own.begin(), own.end());
  }
  return may_cycle_among(std::move(on_cycles));
}

// A cycle of whole states goes round a cycle of cores, and takes each thread round a cycle of its
// own places. Steps that fail either test are dropped, until none is left or all pass both.
bool SetGraph::may_cycle_among(std::vector<Step> steps) const {
  std::vector<Arc> arcs;
  for (const Step& step : steps) arcs.push_back({step.from, step.link.to});
  const std::vector<std::uint32_t> components = components_of(std::move(arcs));
  std::vector<std::pair<std::uint32_t, std::uint32_t>> order;
  for (std::uint32_t index = 0; index < steps.size(); ++index) {
    if (components[index] != on_no_cycle) order.emplace_back(components[index], index);
  }
  std::ranges::sort(order);
  for (auto next = order.begin(); next != order.end();) {
    std::vector<Step> together;
    for (const auto component = next->first; next != order.end() && next->first == component;) {
      together.push_back(steps[next++->second]);
    }
    if (!drop_one_way_steps(together)) return true;
    if (!together.empty() && may_cycle_among(std::move(together))) return true;
  }
  return false;
}

/// Drops each step after which its thread cannot come back by these steps. Says whether any was.
bool SetGraph::drop_one_way_steps(std::vector<Step>& steps) const {
  std::vector<Arc> arcs;
  const auto add = [&](int thread, const Rule& rule) {
    arcs.push_back({place_of(thread, rule.taken), place_of(thread, rule.given)});
  };
  for (const Step& step : steps) add(rule_of(step.link).thread, rule_of(step.link));
  for (const Step& step : steps) {
    const Rule& rule = rule_of(step.link);
    for (const Tuple* parts : {&rule.taken, &rule.given}) {
      for (const Part part : *parts) {
        if (thread_of(part) != rule.thread) add(thread_of(part), rule);
      }
    }
  }
  const std::vector<std::uint32_t> components = components_of(std::move(arcs));
  std::size_t kept = 0;
  for (std::size_t index = 0; index < steps.size(); ++index) {
    if (components[index] != on_no_cycle) steps[kept++] = steps[index];
  }
  const bool dropped = kept < steps.size();
  steps.resize(kept);
  return dropped;
}

}  // namespace poolproof::checker::detail
