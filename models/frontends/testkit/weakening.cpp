#include "frontends/testkit/weakening.hpp"

#include <execinfo.h>

#include <algorithm>
#include <array>

#include "frontends/testkit/story/scene.hpp"

namespace poolproof::check::detail {
namespace {

using checker::Action;
using checker::detail::acquires;
using checker::detail::releases;

/// By their flags, the weakest first.
constexpr std::array weak_orders{"relaxed", "acquire", "release", "acq_rel"};
static_assert(acquires == 1 && releases == 2);

/// The flags that mean something to an operation.
int ordering_of(Action action, int flags) {
  if (action == Action::load) return flags & acquires;
  return flags & (action == Action::store ? releases : acquires | releases);
}

bool is_seq_cst(int flags) {
  return (flags & checker::detail::weaker_order) == 0 ||
         (flags & checker::detail::succeeds_sequentially) != 0;
}

const char* name_of(Action action) {
  if (action == Action::load) return "load";
  if (action == Action::store) return "store";
  if (action == Action::fence) return "fence";
  return action == Action::compare ? "compare-exchange" : "read-modify-write";
}

/// A wait's loads, and those of a shared_ptr or a future, are not the user's to change.
bool is_asked_for(const story::Position& position) {
  if (position.callee == nullptr) return !position.place.file.empty();
  const std::string_view function = position.callee->function.name();
  const std::string_view owner = position.callees_class.name();
  const auto is_atomic = [](std::string_view name) {
    return name.starts_with("atomic") || name.starts_with("__atomic");
  };
  return (is_atomic(owner) || is_atomic(function)) && !story::contains(owner, "_ptr<") &&
         !story::contains(function, "wait") && !story::contains(function, "notify");
}

}  // namespace

Weakener::Weakener(checker::detail::Native& native)
    : native_(native), scene_(std::make_unique<story::Scene>()) {
  native_.reorder = [this](Action action, Flags flags) { return order_for(action, flags); };
}

Weakener::~Weakener() { native_.reorder = nullptr; }

// The innermost calls reach past the runtime and the standard library, to a line of the user's.
const Weakener::Site* Weakener::site_of_caller(Action action, Flags flags) {
  constexpr int depth = 16;
  std::vector<void*> calls(depth);
  backtrace(calls.data(), depth);
  calls.push_back(checker::detail::pointer_of<void>(flags));
  const auto [entry, is_new] = by_calls_.try_emplace(std::move(calls));
  if (!is_new) return entry->second;
  story::Position position;
  story::with_stack([&](const story::Stack& stack) { position = scene_->position_of(stack); });
  if (!is_asked_for(position)) return nullptr;
  entry->second = &*sites_.emplace(position.place.file, position.place.line, action, flags).first;
  return entry->second;
}

Weakener::Flags Weakener::order_for(Action action, Flags flags) {
  using namespace checker::detail;  // NOLINT(*-using-namespace)
  if (ordering_of(action, flags) == 0) return flags;
  if (const Site* const site = site_of_caller(action, flags);
      site == nullptr || site != weakened_) {
    return flags;
  }
  const int on_failure = (kept_ & acquires) != 0 ? flags & acquires_on_failure : 0;
  return Flags((flags & may_fail) | kept_ | on_failure | weaker_order);
}

// A program that passes at one order passes at every stronger one.
std::vector<OrderNeed> Weakener::try_each(const std::function<checker::SearchResult()>& search) {
  std::vector<OrderNeed> needs;
  for (const Site& site : std::set(sites_)) {
    const auto& [file, line, action, flags] = site;
    const int written = ordering_of(action, flags);
    OrderNeed& need = needs.emplace_back(OrderNeed{
        file, line, name_of(action), is_seq_cst(flags) ? "seq_cst" : weak_orders.at(written)});
    weakened_ = &*sites_.find(site);
    std::vector<int> enough;
    for (kept_ = 0; kept_ <= written; ++kept_) {
      const bool is_weaker = (kept_ & ~written) == 0 && (kept_ != written || is_seq_cst(flags));
      const auto implies_it = [&](int passed) { return (passed & ~kept_) == 0; };
      if (!is_weaker || std::ranges::any_of(enough, implies_it)) continue;
      const checker::SearchResult found = search();
      if (!found.violations.empty()) {
        need.failing.emplace_back(weak_orders.at(kept_), found.violations.front().property);
      } else if (!found.limit.empty()) {
        need.undecided.emplace_back(weak_orders.at(kept_));
      } else {
        enough.push_back(kept_);
        need.enough.emplace_back(weak_orders.at(kept_));
      }
    }
  }
  weakened_ = nullptr;
  return needs;
}

}  // namespace poolproof::check::detail
