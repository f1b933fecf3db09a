// From a table and its claims to a verdict on each theorem.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/claims.hpp"
#include "prover/solver.hpp"
#include "report/result.hpp"
#include "walk/counterexample.hpp"

namespace poolproof::proofs {

struct Judgement {
  Theorem theorem;
  report::Verdict verdict = report::Verdict::inconclusive;
  std::string doubt;  ///< Why it is inconclusive.
  std::optional<Path> counterexample;
};

struct Proof {
  std::vector<Lemma> lemmas;  ///< If any theorem is proved, they are inductive together.
  std::vector<std::string> dropped_lemmas;
  std::vector<const Step*> dead_steps;  ///< Those that can never fire.
  std::vector<Level> ranking;           ///< Empty, unless the solver has confirmed it.
  std::vector<Judgement> judgements;

  [[nodiscard]] std::vector<Theorem> proved() const;
};

/// A theorem is proved if it follows from lemmas that hold at first and that every step preserves,
/// and its hypothesis can be true. Liveness also needs a ranking that the solver confirms. A
/// theorem is violated only if a path that breaks it is found.
Proof prove(const Table& table, const std::vector<Theorem>& theorems, const Solver& solver,
            const Budget& budget);

}  // namespace poolproof::proofs
