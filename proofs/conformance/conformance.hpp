// Runs the real pool under the checker, and follows each execution through the table.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_set>

#include "pool/scenario/scenario.hpp"
#include "support/budget.hpp"
#include "walk/follower.hpp"

namespace poolproof::proofs {

/// How many executions of each scenario to follow.
struct Effort {
  std::uint64_t searched = 60;  ///< The first that the exhaustive search makes.
  std::uint64_t sampled = 240;  ///< Half by each of the two schedulers.
  std::uint64_t seed = 0;
};

class Conformance {
 public:
  /// The code runs as `variant`, which only a test makes differ from the table's.
  Conformance(const Table& table, Variant variant) : variant_(variant), follower_(table) {}

  /// Describes the first execution that is no path of the table, if there is one.
  std::optional<std::string> check(const scenario::Scenario& scenario, const Effort& effort,
                                   const Budget& budget);

  [[nodiscard]] std::uint64_t executions() const { return executions_; }

  /// Those that differ in the accesses that the table speaks of, or in their order.
  [[nodiscard]] std::uint64_t distinct_executions() const { return followed_.size(); }

  [[nodiscard]] const Coverage& coverage() const { return follower_.coverage(); }

 private:
  std::optional<std::string> follow(const Parameters& parameters,
                                    const std::vector<Sighting>& sightings);

  Variant variant_;
  Follower follower_;
  std::uint64_t executions_ = 0;
  std::unordered_set<std::uint64_t> followed_;
};

}  // namespace poolproof::proofs
