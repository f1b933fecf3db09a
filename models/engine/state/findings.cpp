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

void Findings::save(ByteWriter& out) const {
  out.put(violations.size());
  for (const auto& [property, trace] : violations) {
    out.put_all(property);
    out.put_all(trace.choices);
    out.put(trace.preemptions);
  }
  out.put(outcomes.size());
  for (const std::string& outcome : outcomes) out.put_all(outcome);
  out.put_all(limit);
  out.put(weaker_orders);
}

void Findings::absorb(ByteReader& in) {
  for (auto left = in.get<std::size_t>(); left > 0; --left) {
    const auto property = in.get_all<std::string>();
    const auto choices = in.get_all<Choices>();
    add(property, "", choices, in.get<int>());
  }
  for (auto left = in.get<std::size_t>(); left > 0; --left) {
    outcomes.insert(in.get_all<std::string>());
  }
  note_limit(in.get_all<std::string>());
  weaker_orders = in.get<bool>() || weaker_orders;
}

}  // namespace poolproof::checker::detail
