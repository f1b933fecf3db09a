// Either checker behind one face, for the commands that let a user choose.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "pool/relacy/pool_program.hpp"

namespace poolproof::relacy {

struct Engine {
  enum class Kind : std::uint8_t { native, relacy };

  /// These throw BadInput, with the nearest valid name.
  static Kind kind_named(std::string_view word);
  static checker::MemoryModel model_named(std::string_view word);
  static Plant plant_named(std::string_view word);

  [[nodiscard]] bool is_relacy() const { return kind == Kind::relacy; }
  [[nodiscard]] std::string name() const;
  [[nodiscard]] std::string plant_name() const;

  /// Relacy has C++11's model, but every atomic access that it is given is seq_cst. So its is "sc".
  [[nodiscard]] std::string_view model_name() const;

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
