#include "model/expr.hpp"

#include <algorithm>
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

int binding_of(Op op) {
  switch (op) {
    case Op::choose:
      return 0;
    case Op::any:
    case Op::all:
      return 1;
    case Op::equal:
    case Op::less:
    case Op::at_most:
      return 2;
    case Op::plus:
    case Op::minus:
      return 3;
    case Op::times:
      return 4;
    default:
      return 5;
  }
}

std::string operand_text(const Expr& operand, Op parent) {
  const std::string text = to_string(operand);
  return binding_of(operand.op()) > binding_of(parent) ? text : '(' + text + ')';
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
  if (operand.op() == Op::equal) return infix(operand, " != ");
  if (operand.op() == Op::less) return infix(operand, " >= ");
  if (operand.op() == Op::at_most) return infix(operand, " > ");
  return '!' + operand_text(operand, Op::any);
}

}  // namespace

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
  switch (expr.op()) {
    case Op::number:
      return std::to_string(expr.number());
    case Op::plus:
      return infix(expr, " + ");
    case Op::minus:
      return infix(expr, " - ");
    case Op::times:
      return infix(expr, " * ");
    case Op::choose:
      return to_string(operands[0]) + " ? " + to_string(operands[1]) + " : " +
             to_string(operands[2]);
    case Op::equal:
      return infix(expr, " == ");
    case Op::less:
      return infix(expr, " < ");
    case Op::at_most:
      return infix(expr, " <= ");
    case Op::negate:
      return negation_text(operands[0]);
    case Op::all:
      return operands.empty() ? "true" : infix(expr, " && ");
    case Op::any:
      return operands.empty() ? "false" : infix(expr, " || ");
    default:
      return expr.name();
  }
}

}  // namespace poolproof::proofs
