// Either checker behind one face, for the commands that let a user choose.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "pool/relacy/pool_program.hpp"

namespace poolproof::relacy {

struct Engine {
  enum class Kind : std::uint8_t { native, relacy };

  static constexpr std::array<std::string_view, 2> names{"native", "relacy"};
  static constexpr std::array<std::string_view, 2> plant_names{"none", "cas-as-store"};

  [[nodiscard]] bool is_relacy() const { return kind == Kind::relacy; }
  [[nodiscard]] std::string name() const;
  [[nodiscard]] std::string plant_name() const;

  /// Each of the next three takes only a program of this engine's.
  [[nodiscard]] checker::Program program(
      const scenario::Scenario& scenario, Variant variant,
      harness::Outcomes outcomes = harness::Outcomes::endings) const;

  [[nodiscard]] checker::SearchResult explore(const checker::Program& program,
                                              const checker::SearchOptions& options) const;
  [[nodiscard]] checker::SearchResult sample(const checker::Program& program,
                                             const checker::SampleOptions& options) const;
  [[nodiscard]] checker::Trace replay(const checker::Program& program,
                                      const checker::Trace& trace) const;

  Kind kind = Kind::native;
  Plant plant = Plant::none;  ///< Only Relacy's runtime can plant one.
};

}  // namespace poolproof::relacy
