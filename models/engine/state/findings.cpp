#include "engine/state/findings.hpp"

#include <utility>

namespace poolproof::checker::detail {

void Findings::add(std::string_view property, std::string_view message, const Choices& choices,
                   int preemptions) {
  const auto known = violations.find(property);
  if (known != violations.end() &&
      std::pair(known->second.preemptions, known->second.choices.size()) <=
          std::pair(preemptions, choices.size())) {
    return;
  }
  violations[std::string(property)] = {std::string(property), std::string(message), preemptions,
                                       choices};
}

void Findings::absorb(const Findings& other) {
  for (const auto& [property, trace] : other.violations) {
    add(property, trace.message, trace.choices, trace.preemptions);
  }
  outcomes.insert(other.outcomes.begin(), other.outcomes.end());
  note_limit(other.limit);
  if (other.weaker_orders) weaker_orders = true;
  if (other.trusted_owner) trusted_owner = true;
  if (other.hurried_spin) hurried_spin = true;
  if (other.forgot_stores) forgot_stores = true;
  if (other.rationed_stores) rationed_stores = true;
  if (other.has_twins) has_twins = true;
  if (other.needs_names) needs_names = true;
  habits.absorb(other.habits);
  if (counted_spin.empty()) counted_spin = other.counted_spin;
}

}  // namespace poolproof::checker::detail
