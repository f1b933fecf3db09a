// Follows the JVM through a script on our pool, under the checker, comparing each rest.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <poolproof/variant.hpp>

#include "pool/scenario/scenario.hpp"
#include "support/budget.hpp"

namespace poolproof::jvm {

enum class Agreement : std::uint8_t {
  at_once,    ///< The checker's usual schedule gives every snapshot.
  searched,   ///< Another schedule does. Even one step can set workers racing each other.
  differs,    ///< None does.
  undecided,  ///< None was found before a limit.
};

enum class Effort : std::uint8_t {
  quick,     ///< A few schedules of each step that differs. It never says `differs`.
  thorough,  ///< If need be, every schedule of every step.
};

struct Comparison {
  Agreement agreement = Agreement::at_once;
  std::size_t rest = 0;  ///< The first whose snapshot was not reached, if there is one.
  std::string upstream;  ///< That snapshot.
  std::string ours;      ///< What one of our schedules gives there.

  [[nodiscard]] bool agrees() const { return agreement <= Agreement::searched; }
};

/// `upstream` has a snapshot of each rest of the script. Time-outs fire only in `expire`. A step
/// that blocks stays blocked, on a thread of its own, while the script goes on.
Comparison follow(const scenario::Scenario& script, Variant variant,
                  const std::vector<std::string>& upstream, const Budget& budget,
                  Effort effort = Effort::thorough);

}  // namespace poolproof::jvm
