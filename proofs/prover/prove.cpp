#include "prover/prove.hpp"

#include <algorithm>
#include <map>

namespace poolproof::proofs {
namespace {

using report::Verdict;

constexpr std::string_view vacuous = "its hypothesis is never true";

void drop_broken_lemmas(const Table& table, const std::vector<const Step*>& breaking,
                        const Solver& solver, Proof& proof) {
  const std::vector<Answer> broken = solver.check(blame_script(table, proof.lemmas, breaking));
  std::vector<Lemma> kept;
  for (std::size_t index = 0; index < broken.size(); ++index) {
    if (broken[index] == Answer::unsat) {
      kept.push_back(proof.lemmas[index]);
    } else {
      proof.dropped_lemmas.push_back(proof.lemmas[index].name);
    }
  }
  if (kept.size() == proof.lemmas.size()) throw NoAnswer("the solver contradicts itself");
  proof.lemmas = std::move(kept);
}

/// Drops lemmas until the rest are inductive, or give no theorem. Returns the answer for each
/// theorem.
std::vector<Answer> induct(const Table& table, const std::vector<Theorem>& theorems,
                           const Solver& solver, Proof& proof) {
  for (;;) {
    const std::vector<Answer> answers = solver.check(proof_script(table, proof.lemmas, theorems));
    std::vector<const Step*> breaking;
    for (std::size_t index = 0; index < table.steps.size(); ++index) {
      if (answers[1 + index] != Answer::unsat) breaking.push_back(&table.steps[index]);
    }
    std::vector<Answer> can_fail(answers.end() - std::ssize(theorems), answers.end());
    const bool inductive = answers[0] == Answer::unsat && breaking.empty();
    if (inductive || std::ranges::count(can_fail, Answer::unsat) == 0) return can_fail;
    drop_broken_lemmas(table, breaking, solver, proof);
  }
}

/// Fills in the proof's ranking, or else says what is wrong with it.
std::string rank(const Table& table, const Solver& solver, Proof& proof) {
  using StepList = std::vector<const Step*>;
  const auto by_answer = [&](std::span<const Level> levels, const StepList& steps) {
    const std::vector<Answer> answers =
        solver.check(ranking_script(table, proof.lemmas, levels, steps));
    std::map<Answer, StepList> sorted;
    for (std::size_t index = 0; index < steps.size(); ++index)
      sorted[answers[index]].push_back(steps[index]);
    return sorted;
  };
  std::vector<Level> levels = levels_of(table);
  auto first = by_answer(levels, ranked_steps(table));

  // A step that cannot fire with settled sizes would lower any rank, and might hide a spin.
  const StepList idle = by_answer({}, first[Answer::unsat])[Answer::unsat];
  if (!idle.empty()) return "the ranking does not cover " + table.describe(*idle.front());

  levels.push_back(distance(table, first[Answer::sat]));
  const StepList rising = by_answer(levels, first[Answer::sat])[Answer::sat];
  if (!rising.empty()) return "the rank need not fall at " + table.describe(*rising.front());
  proof.ranking = std::move(levels);
  return "";
}

void ask_solver(const Table& table, const std::vector<Theorem>& theorems, const Solver& solver,
                Proof& proof) {
  const std::vector<Answer> can_fail = induct(table, theorems, solver, proof);
  for (Judgement& judgement : proof.judgements) {
    judgement.doubt = "it does not follow from the lemmas, and no counterexample was found";
  }
  if (std::ranges::count(can_fail, Answer::unsat) == 0) return;

  const std::vector<Answer> can_hold = solver.check(vacuity_script(table, proof.lemmas, theorems));
  for (std::size_t index = 0; index < table.steps.size(); ++index) {
    if (can_hold[index] != Answer::sat) proof.dead_steps.push_back(&table.steps[index]);
  }
  std::optional<std::string> unranked;
  for (std::size_t index = 0; index < theorems.size(); ++index) {
    Judgement& judgement = proof.judgements[index];
    if (can_fail[index] != Answer::unsat) continue;
    if (can_hold[table.steps.size() + index] != Answer::sat) {
      judgement.doubt = vacuous;
      continue;
    }
    if (judgement.theorem.liveness && !unranked) unranked = rank(table, solver, proof);
    judgement.doubt = judgement.theorem.liveness ? unranked.value_or("") : "";
    if (judgement.doubt.empty()) judgement.verdict = Verdict::proved;
  }
}

}  // namespace

std::vector<Theorem> Proof::proved() const {
  std::vector<Theorem> theorems;
  for (const Judgement& judgement : judgements) {
    if (judgement.verdict == Verdict::proved) theorems.push_back(judgement.theorem);
  }
  return theorems;
}

Proof prove(const Table& table, const std::vector<Theorem>& theorems, const Solver& solver,
            const Budget& budget) {
  Proof proof{lemmas_of(table)};
  for (const Theorem& theorem : theorems) proof.judgements.push_back({theorem});
  try {
    ask_solver(table, theorems, solver, proof);
  } catch (const NoAnswer& error) {
    for (Judgement& judgement : proof.judgements) {
      if (judgement.verdict != Verdict::proved) judgement.doubt = error.what();
    }
    return proof;
  }
  for (Judgement& judgement : proof.judgements) {
    if (judgement.verdict == Verdict::proved || judgement.doubt == vacuous) continue;
    judgement.counterexample = find_counterexample(table, judgement.theorem, budget);
    if (judgement.counterexample) judgement.verdict = Verdict::violated;
    if (!judgement.counterexample && budget.spent()) {
      judgement.doubt += "; the search for a path was stopped by " + std::string(Budget::cause());
    }
  }
  return proof;
}

}  // namespace poolproof::proofs
