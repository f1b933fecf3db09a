#include "prover/smtlib.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <stdexcept>

namespace poolproof::proofs {
namespace {

std::string symbol(const std::string& name) { return '|' + name + '|'; }

std::string application(Op op, const std::vector<std::string>& arguments) {
  const Notation& notation = notation_of(op);
  if (arguments.empty()) return std::string(notation.if_none);
  if (arguments.size() == 1 && op != Op::negate) return arguments[0];
  return fmt::format("({} {})", notation.in_smtlib, fmt::join(arguments, " "));
}

std::string shifted(const std::string& term, int change) {
  return change == 0 ? term
                     : fmt::format("({} {} {})", change > 0 ? '+' : '-', term, std::abs(change));
}

/// By how much the step changes a group, or a term of one.
int change_of(const Expr& sum, const Step& step) {
  if (sum.op() == Op::variable) return step.change_at(sum.slot());
  if (sum.op() == Op::times) return sum.operands()[0].number() * change_of(sum.operands()[1], step);
  int change = 0;
  for (const Expr& each : sum.operands()) change += change_of(each, step);
  return change;
}

bool is_formula(const Expr& expr) {
  return expr.op() == Op::named ? is_formula(expr.operands()[0]) : expr.op() >= Op::equal;
}

/// Writes one script. Names are defined as they are first used, ahead of all the checks.
class Writer {
 public:
  Writer(const Table& table, std::span<const Lemma> lemmas) : table_(table), lemmas_(lemmas) {}

  /// The term's value in the present state or, given a step, in the state after it.
  std::string term(const Expr& expr, const Step* step = nullptr) {
    if (expr.op() == Op::number) return std::to_string(expr.number());
    if (expr.op() == Op::variable) return variable(expr, step);
    if (expr.op() == Op::group) {
      return shifted(define(expr), step == nullptr ? 0 : change_of(expr, *step));
    }
    if (expr.op() == Op::named && (step == nullptr || !changes(expr, *step))) return define(expr);
    return body(expr, step);
  }

  /// That the lemma fails after the step. The clauses that the step leaves alone still hold.
  std::vector<std::string> failures(const Lemma& lemma, const Step& step) {
    std::vector<std::string> found;
    for (const Expr& clause : clauses_of(lemma.formula)) {
      if (changes(clause, step)) found.push_back("(not " + term(clause, &step) + ')');
    }
    return found;
  }

  /// That the step lowers a level, which stays at 0 or above, and raises none before that one.
  std::string falls(std::span<const Level> levels, const Step& step) {
    std::string later = "false";
    for (const Level& level : levels | std::views::reverse) {
      const std::string before = define(named("level " + level.name, level.value), level.meaning);
      if (!changes(level.value, step)) continue;
      later = fmt::format(
          "(let ((next {0})) (or (and (<= 0 next) (< next {1})) (and (<= next {1})\n  {2})))",
          term(level.value, &step), before, later);
    }
    return later;
  }

  std::string initial_state() {
    Expr zero = always();
    for (Slot slot = var::parameters; slot < table_.slot_count(); ++slot) {
      zero = zero && table_.value_of(slot) == 0;
    }
    return term(named("initial state", zero));
  }

  std::string lemma(const Lemma& lemma) {
    return define(named("lemma " + lemma.name, lemma.formula), lemma.meaning);
  }

  std::string invariant() {
    std::vector<std::string> all;
    for (const Lemma& each : lemmas_) all.push_back(lemma(each));
    return application(Op::all, all);
  }

  void comment(std::string_view text) { checks_ += fmt::format("\n; {}\n", text); }
  void assume(const std::string& formula) { checks_ += "(assert " + formula + ")\n"; }

  void check(const std::vector<std::string>& formulas) {
    checks_ += "(push 1)\n";
    for (const std::string& formula : formulas) assume(formula);
    checks_ += "(check-sat)\n(pop 1)\n";
    ++count_;
  }

  Script finish(std::string_view answer) {
    std::string text = fmt::format(
        "; Check it with `z3 FILE` or `cvc5 --incremental FILE`. All {} answers must be {}.\n"
        "(set-logic QF_LIA)\n\n",
        count_, answer);
    for (const Variable& each : var::all) {
      text += fmt::format("(declare-const |{}| Int) ; {}\n", each.name, each.meaning);
    }
    text += "\n; How many threads stand at each location.\n";
    for (Slot slot = var::all.size(); slot < table_.slot_count(); ++slot) {
      text += fmt::format("(declare-const {} Int)\n", symbol(table_.name_of(slot)));
    }
    text += "\n(assert " + term(table_.valid_parameters()) + ")\n\n";
    return {text + definitions_ + checks_, count_};
  }

 private:
  static bool changes(const Expr& expr, const Step& step) {
    if (expr.op() == Op::variable) {
      return effect_on(expr, step) != nullptr || step.change_at(expr.slot()) != 0;
    }
    if (expr.op() == Op::group) return change_of(expr, step) != 0;
    return std::ranges::any_of(expr.operands(),
                               [&](const Expr& operand) { return changes(operand, step); });
  }

  static const Expr* effect_on(const Expr& variable, const Step& step) {
    for (const Assignment& effect : step.effects) {
      if (effect.variable.slot == variable.slot()) return &effect.value;
    }
    return nullptr;
  }

  std::string variable(const Expr& expr, const Step* step) {
    if (step == nullptr) return symbol(expr.name());
    if (const Expr* value = effect_on(expr, *step)) return term(*value);
    return shifted(symbol(expr.name()), step->change_at(expr.slot()));
  }

  std::string body(const Expr& expr, const Step* step) {
    std::vector<std::string> operands;
    for (const Expr& operand : expr.operands()) operands.push_back(term(operand, step));
    return application(expr.op(), operands);
  }

  std::string define(const Expr& expr, const std::string& meaning = "") {
    // Copies of one expression share their operands, so most uses need not be printed again.
    auto& [known, text] = defined_.try_emplace(expr.name(), expr, "").first->second;
    if (text.empty()) {
      text = body(expr, nullptr);
      if (!meaning.empty()) definitions_ += "; " + meaning + '\n';
      definitions_ += fmt::format("(define-fun {} () {} {})\n", symbol(expr.name()),
                                  is_formula(expr) ? "Bool" : "Int", text);
    } else if (&known.operands() != &expr.operands() && body(expr, nullptr) != text) {
      throw std::logic_error("two formulas are named " + expr.name());
    }
    return symbol(expr.name());
  }

  const Table& table_;
  std::span<const Lemma> lemmas_;
  std::map<std::string, std::pair<Expr, std::string>> defined_;
  std::string definitions_;
  std::string checks_;
  std::size_t count_ = 0;
};

}  // namespace

Script proof_script(const Table& table, std::span<const Lemma> lemmas,
                    std::span<const Theorem> theorems) {
  Writer out(table, lemmas);
  out.comment("Can a lemma be false in the initial state?");
  out.check({out.initial_state(), "(not " + out.invariant() + ')'});

  out.comment("From here on the lemmas hold. Can a step make a clause that it changes false?");
  out.assume(out.invariant());
  for (const Step& step : table.steps) {
    std::vector<std::string> failures;
    for (const Lemma& lemma : lemmas) {
      std::ranges::move(out.failures(lemma, step), std::back_inserter(failures));
    }
    out.comment(table.describe(step));
    out.check({out.term(table.enabled(step)), application(Op::any, failures)});
  }

  for (const Theorem& theorem : theorems) {
    out.comment(
        fmt::format("Can the theorem {} be false?\n; {}", theorem.property, theorem.meaning));
    out.check({out.term(theorem.hypothesis()), out.term(!theorem.conclusion)});
  }
  return out.finish("unsat");
}

Script blame_script(const Table& table, std::span<const Lemma> lemmas,
                    const std::vector<const Step*>& steps) {
  Writer out(table, lemmas);
  for (const Lemma& lemma : lemmas) {
    std::vector<std::string> ways;
    for (const Step* step : steps) {
      ways.push_back(fmt::format("(and {} {})", out.term(table.enabled(*step)),
                                 application(Op::any, out.failures(lemma, *step))));
    }
    out.check({fmt::format("(or (and {} (not {})) (and {} {}))", out.initial_state(),
                           out.lemma(lemma), out.invariant(), application(Op::any, ways))});
  }
  return out.finish("unsat");
}

Script vacuity_script(const Table& table, std::span<const Lemma> lemmas,
                      std::span<const Theorem> theorems) {
  Writer out(table, lemmas);
  out.assume(out.invariant());
  for (const Step& step : table.steps) {
    out.comment("Can this fire? " + table.describe(step));
    out.check({out.term(table.enabled(step))});
  }
  for (const Theorem& theorem : theorems) {
    out.comment(fmt::format("Can the hypothesis of {} be true?", theorem.property));
    out.check({out.term(theorem.hypothesis())});
  }
  return out.finish("sat");
}

Script ranking_script(const Table& table, std::span<const Lemma> lemmas,
                      std::span<const Level> levels, const std::vector<const Step*>& steps) {
  std::vector<Lemma> usable;
  std::ranges::copy_if(lemmas, std::back_inserter(usable), survives_resizing);
  Writer out(table, usable);
  out.comment("The sizes have stopped changing. No lemma here rests on what they were before.");
  out.assume(out.term(sizes_settled()));
  out.assume(out.invariant());
  for (const Step* step : steps) {
    out.comment("Can this fail to lower the rank? " + table.describe(*step));
    out.check({out.term(table.enabled(*step) && step->allowed),
               "(not " + out.falls(levels, *step) + ')'});
  }
  return out.finish("unsat");
}

}  // namespace poolproof::proofs
