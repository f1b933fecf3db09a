// What the executions so far have shown.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include <poolproof/checker/trace.hpp>

#include "engine/state/habits.hpp"

namespace poolproof::checker::detail {

struct Findings {
  std::map<std::string, Trace, std::less<>> violations;  ///< With no events yet.
  std::set<std::string, std::less<>> outcomes;
  std::string limit;  ///< The first limit that cut an execution short.
  bool weaker_orders = false;
  bool trusted_owner = false;
  bool hurried_spin = false;
  bool forgot_stores = false;
  bool rationed_stores = false;
  bool has_twins = false;    ///< Two threads with no number were alive at once.
  bool needs_names = false;  ///< The search must do without Shape and Roles.
  Choices counted_spin;
  Habits habits;

  /// Keeps the simpler of this trace and the one that the property has.
  void add(std::string_view property, std::string_view message, const Choices& choices,
           int preemptions);

  void note_limit(std::string_view phrase) {
    if (limit.empty()) limit = phrase;
  }

  void absorb(const Findings& other);
};

}  // namespace poolproof::checker::detail
