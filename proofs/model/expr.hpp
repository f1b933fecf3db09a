// Formulas of linear integer arithmetic. The same tree is printed for a solver, printed for a
// reader, and evaluated on a concrete state.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace poolproof::proofs {

/// The number of a variable, or of a location's counter.
using Slot = std::uint8_t;
using Value = std::int16_t;

struct Variable {
  Slot slot;
  std::string_view name;
  std::string_view meaning;
};

enum class Op : std::uint8_t {
  number,
  variable,
  group,  ///< A named sum of locations' counters, or of multiples of them.
  named,  ///< A name for its one operand.
  plus,
  minus,
  times,   ///< The first operand is a number.
  choose,  ///< If, then, else.
  equal,
  less,
  at_most,
  negate,
  all,  ///< True with no operands.
  any,
};

/// How an operator is written, for a reader and for a solver.
struct Notation {
  int binding = 5;        ///< The higher, the tighter.
  std::string_view sign;  ///< Between its operands, if it stands there.
  std::string_view negated_sign;
  std::string_view in_smtlib;
  std::string_view if_none;  ///< Its value with no operands.
};

const Notation& notation_of(Op op);

class Expr {
 public:
  // NOLINTBEGIN(*-explicit-*): formulas are written with plain numbers and variables.
  Expr(int number);
  Expr(const Variable& variable);
  // NOLINTEND(*-explicit-*)
  Expr(bool) = delete;
  Expr(Op op, std::vector<Expr> operands, std::string name = "");

  [[nodiscard]] Op op() const { return node_->op; }
  [[nodiscard]] int number() const { return node_->number; }
  [[nodiscard]] Slot slot() const { return static_cast<Slot>(node_->number); }
  [[nodiscard]] const std::string& name() const { return node_->name; }
  [[nodiscard]] const std::vector<Expr>& operands() const { return node_->operands; }

  /// A truth value is 0 or 1.
  [[nodiscard]] int evaluate(std::span<const Value> values) const;
  [[nodiscard]] bool holds(std::span<const Value> values) const { return evaluate(values) != 0; }

  [[nodiscard]] bool reads(const Variable& variable) const;

 private:
  struct Node {
    Op op;
    int number = 0;
    std::string name;
    std::vector<Expr> operands;
  };

  std::shared_ptr<const Node> node_;
};

Expr always();
Expr never();
Expr named(std::string name, const Expr& meaning);
Expr choose(const Expr& condition, const Expr& then, const Expr& otherwise);

Expr operator+(const Expr& left, const Expr& right);
Expr operator-(const Expr& left, const Expr& right);
Expr operator*(int factor, const Expr& term);
Expr operator==(const Expr& left, const Expr& right);
Expr operator!=(const Expr& left, const Expr& right);
Expr operator<(const Expr& left, const Expr& right);
Expr operator<=(const Expr& left, const Expr& right);
Expr operator>(const Expr& left, const Expr& right);
Expr operator>=(const Expr& left, const Expr& right);
Expr operator!(const Expr& operand);
Expr operator&&(const Expr& left, const Expr& right);
Expr operator||(const Expr& left, const Expr& right);

/// The operands of a conjunction, or else the formula alone.
std::vector<Expr> clauses_of(const Expr& formula);

/// In the notation of C++.
std::string to_string(const Expr& expr);

}  // namespace poolproof::proofs
