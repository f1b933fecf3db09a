#include "prover/prove.hpp"

#include <algorithm>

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
  for (std::size_t index = 0; index < theorems.size(); ++index) {
    Judgement& judgement = proof.judgements[index];
    if (can_fail[index] != Answer::unsat) continue;
    if (can_hold[table.steps.size() + index] == Answer::sat) {
      judgement.verdict = Verdict::proved;
      judgement.doubt.clear();
    } else {
      judgement.doubt = vacuous;
    }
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
    for (Judgement& judgement : proof.judgements) judgement.doubt = error.what();
    return proof;
  }
  for (Judgement& judgement : proof.judgements) {
    if (judgement.verdict == Verdict::proved || judgement.doubt == vacuous) continue;
    judgement.counterexample = find_counterexample(table, judgement.theorem, budget);
    if (judgement.counterexample) judgement.verdict = Verdict::violated;
  }
  return proof;
}

}  // namespace poolproof::proofs
