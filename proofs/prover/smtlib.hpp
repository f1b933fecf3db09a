// The proof's obligations, as SMT-LIB that any solver of QF_LIA can check by itself.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "model/claims.hpp"
#include "model/ranking.hpp"

namespace poolproof::proofs {

struct Script {
  std::string text;
  std::size_t checks = 0;  ///< How many times it says check-sat.
};

/// One check for the initial state, then one for each step, then one for each theorem. It is a
/// proof if every answer is unsat.
Script proof_script(const Table& table, std::span<const Lemma> lemmas,
                    std::span<const Theorem> theorems);

/// One check for each lemma. The answer is sat if the initial state or one of these steps breaks
/// it.
Script blame_script(const Table& table, std::span<const Lemma> lemmas,
                    const std::vector<const Step*>& steps);

/// One check for each step's guard, then one for each theorem's hypothesis, both under the lemmas.
/// Every answer should be sat, or that part of the proof says nothing.
Script vacuity_script(const Table& table, std::span<const Lemma> lemmas,
                      std::span<const Theorem> theorems);

/// One check for each of the steps. The answer is unsat if the step always lowers the rank.
/// With no levels, it is sat if the step can fire.
Script ranking_script(const Table& table, std::span<const Lemma> lemmas,
                      std::span<const Level> levels, const std::vector<const Step*>& steps);

}  // namespace poolproof::proofs
