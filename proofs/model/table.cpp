#include "model/table.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <limits>
#include <stdexcept>
#include <utility>

#include "model/steps.hpp"

namespace poolproof::proofs {

Expr constant(RunState value) {
  return named(std::string(to_string(value)), static_cast<int>(value));
}

Expr full_width(Variant variant) {
  return named("full_width", (variant.threads_first() ? var::max : var::core) + var::resized);
}

int Step::change_at(Slot location) const {
  const auto is_here = [&](std::optional<Slot> slot) { return slot == location ? 1 : 0; };
  return static_cast<int>(std::ranges::count(to, location)) + is_here(starts) - is_here(from) -
         is_here(resumes);
}

Table::Table(Variant variant) : variant_(variant) {
  for (const Variable& variable : var::all) names_.emplace_back(variable.name);
  Steps(*this).write();
}

Slot Table::location(std::string_view name) {
  const auto slot = std::ranges::find(names_, name) - names_.begin();
  if (slot == std::numeric_limits<Slot>::max()) throw std::length_error("too many locations");
  if (slot == std::ssize(names_)) names_.emplace_back(name);
  return static_cast<Slot>(slot);
}

Expr Table::value_of(Slot slot) const { return Variable{slot, names_[slot]}; }

Expr Table::threads(std::string name, const std::vector<std::string>& patterns) const {
  std::vector<Expr> counters;
  for (Slot slot = var::all.size(); slot < slot_count(); ++slot) {
    const auto matches = [&](const std::string& pattern) {
      return fnmatch(pattern.c_str(), names_[slot].c_str(), 0) == 0;
    };
    if (std::ranges::any_of(patterns, matches)) counters.push_back(value_of(slot));
  }
  return {Op::group, std::move(counters), std::move(name)};
}

Expr Table::valid_parameters() const {
  const auto is_flag = [](const Variable& flag) { return flag >= 0 && flag <= 1; };
  return var::core >= 0 && var::core <= var::max && var::max >= 1 &&
         var::capacity >= (variant_.threads_first() ? 1 : 0) && is_flag(var::core_timeout) &&
         is_flag(var::resizable);
}

Expr Table::enabled(const Step& step) const {
  Expr occupied = always();
  for (const std::optional<Slot>& location : {step.from, step.resumes}) {
    if (location) occupied = occupied && value_of(*location) > 0;
  }
  return occupied && step.guard;
}

Expr Table::at_rest() const {
  std::vector<Expr> disabled;
  for (const Step& step : steps) {
    if (step.urge == Urge::forced) disabled.push_back(!enabled(step));
  }
  return named(rest_name, Expr(Op::all, std::move(disabled)));
}

std::string Table::describe(const Step& step) const {
  std::string text = step.from ? names_[*step.from] : "a client";
  text +=
      ": " + (step.resumes ? "resumes " + names_[*step.resumes] : std::string(step.access.words));
  if (!clauses_of(step.guard).empty()) text += ", if " + to_string(step.guard);
  return step.to.empty() ? text : text + " -> " + names_[step.to.back()];
}

}  // namespace poolproof::proofs
