// Whether a scenario makes sense, and on which variants.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <poolproof/variant.hpp>

#include "pool/scenario/scenario.hpp"

namespace poolproof::scenario {

namespace limit {
inline constexpr std::size_t file_bytes = std::size_t{64} * 1024;
inline constexpr std::ptrdiff_t dots = 2000;  ///< Each can nest a table, and toml++ recurses.
inline constexpr std::size_t threads = 16;
inline constexpr std::size_t tasks = 64;
inline constexpr std::size_t gates = 64;
inline constexpr std::size_t steps = 1000;
inline constexpr std::size_t name_bytes = 120;
inline constexpr int number = 1'000'000;  ///< For sizes, capacities and a step's N.
inline constexpr int bound = 100;
}  // namespace limit

struct Problem {
  std::string cause;
  int line = 0;     ///< Of the step at fault, if it has one.
  std::string key;  ///< Otherwise the key at fault, such as "pool.core", or nothing.
};

/// The first thing wrong with the scenario. With none, the player can play it.
std::optional<Problem> validate(const Scenario& scenario);

/// Why the variant cannot play the scenario, as in "has no thread renewal". Nothing if it can.
std::optional<std::string_view> lacks(Variant variant, const Scenario& scenario);

/// The variants that the scenario names, or else all that can play it, in named_variants' order.
std::vector<NamedVariant> variants_of(const Scenario& scenario);

std::set<std::string> expected_of(const NamedVariant& variant, const Expectations& expectations);

/// These throw BadInput, with the nearest valid name.
const NamedVariant& variant_named(std::string_view name);
Repair repair_named(std::string_view name);

/// A named variant, with some of its repairs switched off.
struct Tuned : NamedVariant {
  std::vector<std::string> without;
};

/// The variants named or, with no name, all that have the repairs. Throws BadInput for an unknown
/// name, or a repair that a named variant does not have.
std::vector<Tuned> tune(const std::vector<std::string>& names,
                        const std::vector<std::string>& without = {});

/// Whether the verb gives a task to the pool.
constexpr bool gives_task(Verb verb) {
  return verb == Verb::execute || verb == Verb::execute_timed || verb == Verb::submit;
}

/// Every step: the setup's, then the threads', then the tasks'.
std::vector<const Step*> steps_of(const Scenario& scenario);

}  // namespace poolproof::scenario
