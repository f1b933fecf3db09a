#include "frontends/testkit/weakening.hpp"

#include <execinfo.h>

#include <algorithm>
#include <array>

#include "frontends/testkit/story/scene.hpp"

namespace poolproof::check::detail {
namespace {

using checker::Action;

/// By their flags, the weakest first.
constexpr std::array weak_orders{"relaxed", "acquire", "release", "acq_rel"};
static_assert(checker::detail::acquires == 1 && checker::detail::releases == 2);

using Outcome = Weakener::Outcome;
using enum checker::detail::Flags;

/// Which of `acquires` and `releases` an operation has, of those that mean something to it.
int ordering_of(Action action, int flags, Outcome outcome) {
  if (outcome == Outcome::failure) {
    return action == Action::compare && (flags & acquires_on_failure) != 0 ? acquires : 0;
  }
  if (action == Action::load) return flags & acquires;
  return flags & (action == Action::store ? releases : acquires | releases);
}

bool is_seq_cst(int flags, Outcome outcome) {
  return (flags & weaker_order) == 0 ||
         (outcome == Outcome::success && (flags & succeeds_sequentially) != 0);
}

/// The flags with only `kept` of their ordering, and not seq_cst.
int weakened(Action action, int flags, Outcome outcome, int kept) {
  const int on_failure = (kept & acquires) != 0 ? acquires_on_failure : 0;
  if (outcome == Outcome::failure) {
    const int on_success = is_seq_cst(flags, Outcome::success) ? succeeds_sequentially : 0;
    return (flags & ~acquires_on_failure) | on_failure | on_success | weaker_order;
  }
  const int apart =
      action == Action::compare ? flags & (may_fail | acquires_on_failure) : on_failure;
  return kept | apart | weaker_order;
}

const char* name_of(Action action, Outcome outcome) {
  if (action == Action::load) return "load";
  if (action == Action::store) return "store";
  if (action == Action::fence) return "fence";
  if (action == Action::modify) return "read-modify-write";
  return outcome == Outcome::success ? "compare-exchange" : "failed compare-exchange";
}

/// A wait's loads, and those of a shared_ptr or a future, are not the user's to change.
bool is_asked_for(const story::Position& position) {
  if (position.callee == nullptr) return !position.place.file.empty();
  const std::string_view function = position.callee->function.name();
  const std::string_view owner = position.callees_class.name();
  const auto is_atomic = [](std::string_view name) {
    return name.starts_with("atomic") || name.starts_with("__atomic");
  };
  return (is_atomic(owner) || is_atomic(function)) && !contains(owner, "_ptr<") &&
         !contains(function, "wait") && !contains(function, "notify");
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
  if ((flags & sequential) == 0) return flags;
  const Site* const site = site_of_caller(action, flags);
  return site != nullptr && site == weakened_ ? in_its_place_ : flags;
}

// A program that passes at one order passes at every stronger one.
OrderNeed Weakener::try_part(const Site& site, Outcome outcome, const Search& search) {
  const auto& [file, line, action, flags] = site;
  const int written = ordering_of(action, flags, outcome);
  const bool is_strongest = is_seq_cst(flags, outcome);
  OrderNeed need{file, line, name_of(action, outcome),
                 is_strongest ? "seq_cst" : weak_orders.at(written)};
  std::vector<int> enough;
  for (int kept = 0; kept <= written; ++kept) {
    const bool is_weaker = (kept & ~written) == 0 && (kept != written || is_strongest);
    const auto implies_it = [&](int passed) { return (passed & ~kept) == 0; };
    if (!is_weaker || std::ranges::any_of(enough, implies_it)) continue;
    in_its_place_ = static_cast<Flags>(weakened(action, flags, outcome, kept));
    const checker::SearchResult found = search();
    if (!found.violations.empty()) {
      need.failing.emplace_back(weak_orders.at(kept), found.violations.front().property);
    } else if (!found.limit.empty()) {
      need.undecided.emplace_back(weak_orders.at(kept));
    } else {
      enough.push_back(kept);
      need.enough.emplace_back(weak_orders.at(kept));
    }
  }
  return need;
}

// Operations that only a weakened program comes to are left out.
std::vector<OrderNeed> Weakener::try_each(const Search& search) {
  std::vector<OrderNeed> needs;
  for (const Site& site : std::set(sites_)) {
    weakened_ = &*sites_.find(site);
    for (const Outcome outcome : {Outcome::success, Outcome::failure}) {
      const auto& [file, line, action, flags] = site;
      if (ordering_of(action, flags, outcome) != 0)
        needs.push_back(try_part(site, outcome, search));
    }
  }
  weakened_ = nullptr;
  return needs;
}

}  // namespace poolproof::check::detail
