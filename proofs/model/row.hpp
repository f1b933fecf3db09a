// The notation in which the steps are written:
//
//   at("get_task.release", decrements_ctl).add(count, -1).go("process_worker_exit.lock");
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "model/table.hpp"

namespace poolproof::proofs {

/// Where a thread goes: to one location, or into a function.
struct Next {
  // NOLINTBEGIN(*-explicit-*): a location is written as its name.
  Next(const char* location) : locations{location} {}
  Next(std::string location) : locations{std::move(location)} {}
  // NOLINTEND(*-explicit-*)
  Next(const std::string& caller, const std::string& callee, const std::string& entry)
      : locations{caller + '>' + callee, callee + entry} {}

  std::vector<std::string> locations;
};

/// A step in the making. Each function returns a changed copy, so outcomes can share a beginning.
class Row {
 public:
  Row(Table& table, Step step) : table_(&table), step_(std::move(step)) {}

  [[nodiscard]] Row when(const Expr& condition) const {
    return edited([&](Step& step) { step.guard = step.guard && condition; });
  }
  [[nodiscard]] Row set(const Variable& variable, const Expr& value) const {
    return edited([&](Step& step) { step.effects.push_back({variable, value}); });
  }
  [[nodiscard]] Row add(const Variable& variable, int amount) const {
    return set(variable, amount < 0 ? variable - -amount : variable + amount);
  }
  [[nodiscard]] Row starts(const std::string& location) const {
    return edited([&](Step& step) { step.starts = table_->location(location); });
  }
  [[nodiscard]] Row optional() const {
    return edited([](Step& step) { step.urge = Urge::optional; });
  }
  [[nodiscard]] Row mishap() const {
    return edited([](Step& step) { step.urge = Urge::mishap; });
  }
  [[nodiscard]] Row finite() const {
    return edited([](Step& step) { step.finite = true; });
  }
  /// If the condition holds, the step takes one from the allowance.
  [[nodiscard]] Row spends(const Variable& allowance, const Expr& condition = always()) const {
    return set(allowance, choose(condition && allowance > 0, allowance - 1, allowance))
        .edited([&](Step& step) { step.allowed = step.allowed && (!condition || allowance > 0); });
  }
  [[nodiscard]] Row realistic_if(const Expr& condition) const {
    return edited([&](Step& step) { step.realistic = step.realistic && condition; });
  }

  // Each of these puts the step in the table.

  void go(const Next& next) const {
    Step step = step_;
    for (const std::string& location : next.locations)
      step.to.push_back(table_->location(location));
    table_->steps.push_back(std::move(step));
  }
  void stay() const { go(table_->name_of(step_.from.value())); }
  void end() const { table_->steps.push_back(step_); }

 private:
  template <class Edit>
  [[nodiscard]] Row edited(Edit edit) const {
    Row row = *this;
    edit(row.step_);
    return row;
  }

  Table* table_;
  Step step_;
};

}  // namespace poolproof::proofs
