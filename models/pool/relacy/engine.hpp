// Either checker behind one face, for the commands that let a user choose.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "pool/harness/pool_program.hpp"
#include "support/text.hpp"

namespace poolproof::relacy {

/// A fault that the runtime can give the pool, to show that the properties notice it.
enum class Plant : std::uint8_t {
  none,
  cas_as_store,  ///< Each compare-and-set of ctl is a plain store.
};

// The words for Engine::Kind, checker::MemoryModel and Plant, in their order.
inline constexpr std::array<std::string_view, 2> engine_names{"native", "relacy"};
inline constexpr std::array<std::string_view, 2> model_names{"rc11", "sc"};
inline constexpr std::array<std::string_view, 2> plant_names{"none", "cas-as-store"};

struct Engine {
  enum class Kind : std::uint8_t { native, relacy };

  [[nodiscard]] bool is_relacy() const { return kind == Kind::relacy; }
  [[nodiscard]] std::string name() const { return std::string(word_for(kind, engine_names)); }
  [[nodiscard]] std::string plant_name() const { return std::string(word_for(plant, plant_names)); }

  /// Relacy has C++11's model, but every atomic access that it is given is seq_cst. So its is "sc".
  [[nodiscard]] std::string_view model_name() const {
    return is_relacy() ? "sc" : word_for(model, model_names);
  }

  /// What to add to a result's scope: ", by relacy". For our own engine, nothing.
  [[nodiscard]] std::string caveat() const;

  /// The only kind of program that the next three take.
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
  checker::MemoryModel model = checker::MemoryModel::rc11;
};

}  // namespace poolproof::relacy
