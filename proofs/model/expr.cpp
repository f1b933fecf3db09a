#include "model/expr.hpp"

#include <algorithm>
#include <map>
#include <stdexcept>
#include <utility>

namespace poolproof::proofs {
namespace {

/// Keeps a chain of one operator flat.
Expr chain(Op op, const Expr& left, const Expr& right) {
  std::vector<Expr> operands;
  for (const Expr& side : {left, right}) {
    if (side.op() == op) {
      operands.insert(operands.end(), side.operands().begin(), side.operands().end());
    } else {
      operands.push_back(side);
    }
  }
  return operands.size() == 1 ? operands[0] : Expr(op, std::move(operands));
}

std::string operand_text(const Expr& operand, Op parent) {
  const std::string text = to_string(operand);
  return notation_of(operand.op()).binding > notation_of(parent).binding ? text : '(' + text + ')';
}

std::string infix(const Expr& expr, std::string_view sign) {
  std::string text;
  for (const Expr& operand : expr.operands()) {
    if (!text.empty()) text += sign;
    text += operand_text(operand, expr.op());
  }
  return text;
}

std::string negation_text(const Expr& operand) {
  const std::string_view sign = notation_of(operand.op()).negated_sign;
  return sign.empty() ? '!' + operand_text(operand, Op::any) : infix(operand, sign);
}

}  // namespace

const Notation& notation_of(Op op) {
  static const std::map<Op, Notation> notations{{Op::number, {}},
                                                {Op::variable, {}},
                                                {Op::named, {}},
                                                {Op::group, {.in_smtlib = "+", .if_none = "0"}},
                                                {Op::negate, {.in_smtlib = "not"}},
                                                {Op::times, {4, " * ", "", "*"}},
                                                {Op::plus, {3, " + ", "", "+", "0"}},
                                                {Op::minus, {3, " - ", "", "-"}},
                                                {Op::equal, {2, " == ", " != ", "="}},
                                                {Op::less, {2, " < ", " >= ", "<"}},
                                                {Op::at_most, {2, " <= ", " > ", "<="}},
                                                {Op::all, {1, " && ", "", "and", "true"}},
                                                {Op::any, {1, " || ", "", "or", "false"}},
                                                {Op::choose, {.binding = 0, .in_smtlib = "ite"}}};
  return notations.at(op);
}

Expr::Expr(int number) : node_(std::make_shared<Node>(Node{Op::number, number})) {}

Expr::Expr(const Variable& variable)
    : node_(std::make_shared<Node>(Node{Op::variable, variable.slot, std::string(variable.name)})) {
}

Expr::Expr(Op op, std::vector<Expr> operands, std::string name)
    : node_(std::make_shared<Node>(Node{op, 0, std::move(name), std::move(operands)})) {}

int Expr::evaluate(std::span<const Value> values) const {
  const auto operand = [&](std::size_t index) { return operands()[index].evaluate(values); };
  const auto is_true = [&](const Expr& each) { return each.holds(values); };
  switch (op()) {
    case Op::number:
      return number();
    case Op::variable:
      return values[slot()];
    case Op::named:
      return operand(0);
    case Op::group:
    case Op::plus: {
      int sum = 0;
      for (const Expr& term : operands()) sum += term.evaluate(values);
      return sum;
    }
    case Op::minus:
      return operand(0) - operand(1);
    case Op::times:
      return operand(0) * operand(1);
    case Op::choose:
      return operand(0) != 0 ? operand(1) : operand(2);
    case Op::equal:
      return static_cast<int>(operand(0) == operand(1));
    case Op::less:
      return static_cast<int>(operand(0) < operand(1));
    case Op::at_most:
      return static_cast<int>(operand(0) <= operand(1));
    case Op::negate:
      return static_cast<int>(operand(0) == 0);
    case Op::all:
      return static_cast<int>(std::ranges::all_of(operands(), is_true));
    case Op::any:
      return static_cast<int>(std::ranges::any_of(operands(), is_true));
  }
  throw std::logic_error("an unknown operator");
}

bool Expr::reads(const Variable& variable) const {
  if (op() == Op::variable) return slot() == variable.slot;
  return std::ranges::any_of(operands(), [&](const Expr& each) { return each.reads(variable); });
}

Expr always() { return {Op::all, {}}; }
Expr never() { return {Op::any, {}}; }
Expr named(std::string name, const Expr& meaning) {
  return {Op::named, {meaning}, std::move(name)};
}

Expr choose(const Expr& condition, const Expr& then, const Expr& otherwise) {
  return {Op::choose, {condition, then, otherwise}};
}

Expr operator+(const Expr& left, const Expr& right) { return chain(Op::plus, left, right); }
Expr operator-(const Expr& left, const Expr& right) { return {Op::minus, {left, right}}; }
Expr operator*(int factor, const Expr& term) { return {Op::times, {factor, term}}; }
Expr operator==(const Expr& left, const Expr& right) { return {Op::equal, {left, right}}; }
Expr operator!=(const Expr& left, const Expr& right) { return !(left == right); }
Expr operator<(const Expr& left, const Expr& right) { return {Op::less, {left, right}}; }
Expr operator<=(const Expr& left, const Expr& right) { return {Op::at_most, {left, right}}; }
Expr operator>(const Expr& left, const Expr& right) { return !(left <= right); }
Expr operator>=(const Expr& left, const Expr& right) { return !(left < right); }
Expr operator&&(const Expr& left, const Expr& right) { return chain(Op::all, left, right); }
Expr operator||(const Expr& left, const Expr& right) { return chain(Op::any, left, right); }

Expr operator!(const Expr& operand) {
  return operand.op() == Op::negate ? operand.operands()[0] : Expr(Op::negate, {operand});
}

std::vector<Expr> clauses_of(const Expr& formula) {
  return formula.op() == Op::all ? formula.operands() : std::vector{formula};
}

std::string to_string(const Expr& expr) {
  const std::vector<Expr>& operands = expr.operands();
  const Notation& notation = notation_of(expr.op());
  if (expr.op() == Op::number) return std::to_string(expr.number());
  if (expr.op() == Op::negate) return negation_text(operands[0]);
  if (expr.op() == Op::choose) {
    return to_string(operands[0]) + " ? " + to_string(operands[1]) + " : " + to_string(operands[2]);
  }
  if (notation.sign.empty()) return expr.name();
  return operands.empty() ? std::string(notation.if_none) : infix(expr, notation.sign);
}

}  // namespace poolproof::proofs
