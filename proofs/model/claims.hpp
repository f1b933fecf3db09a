// What is claimed of the table: the lemmas, which together are inductive, and the theorems, which
// follow from them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/table.hpp"

namespace poolproof::proofs {

struct Lemma {
  std::string name;
  std::string meaning;
  Expr formula;
};

/// Those that should hold with the table's switches. None is trusted: the solver checks each.
std::vector<Lemma> lemmas_of(const Table& table);

inline constexpr std::string_view eventual_start = "eventual-start";
inline constexpr std::string_view eventual_termination = "eventual-termination";

struct Assumption {
  std::string meaning;
  Expr formula;
  std::string scenario;  ///< One in the catalogue that breaks the property without it, if any does.
};

/// In every reachable state, the assumptions and the premise imply the conclusion.
///
/// A liveness theorem's premise is a rest with no task running. It also claims, by the ranking,
/// that each execution comes to one and stays there, under `liveness_assumptions`.
struct Theorem {
  std::string_view property;
  std::string meaning;
  std::vector<Assumption> assumptions;
  Expr premise;
  Expr conclusion;
  bool liveness = false;

  /// The assumptions and the premise.
  [[nodiscard]] Expr hypothesis() const;
};

/// `base` decides the assumptions, so that a repair switched off in the table earns no new one.
std::vector<Theorem> theorems_of(const Table& table, Variant base);

}  // namespace poolproof::proofs
