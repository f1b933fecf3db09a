// Runs z3 or cvc5 on a script.
#pragma once

#include <array>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "prover/smtlib.hpp"
#include "support/budget.hpp"

namespace poolproof::proofs {

/// Each is the name of a program, and of its Debian package.
inline constexpr std::array<std::string_view, 2> solver_names{"z3", "cvc5"};

enum class Answer : std::uint8_t { sat, unsat };

/// The solver said `unknown`, ran out of time, crashed, or printed something that is no answer.
struct NoAnswer : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Both functions throw NoAnswer, or BadInput if the program is not on the PATH.
class Solver {
 public:
  Solver(std::string_view name, const Budget& budget) : name_(name), budget_(budget) {}

  /// One answer for each of the script's checks.
  [[nodiscard]] std::vector<Answer> check(const Script& script) const;

  [[nodiscard]] std::string version() const;

 private:
  [[nodiscard]] std::string run(std::vector<std::string> arguments, std::string_view input) const;

  std::string name_;
  const Budget& budget_;
};

}  // namespace poolproof::proofs
