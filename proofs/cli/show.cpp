// pool-prove show: the model, for a reader.
#include <fmt/format.h>

#include "cli/commands.hpp"
#include "model/claims.hpp"
#include "model/ranking.hpp"

namespace poolproof::proofs {
namespace {

void show_steps(const Table& table) {
  for (const Step& step : table.steps) {
    fmt::print("  {}{}{}\n", table.describe(step), step.urge == Urge::forced ? "" : " (optional)",
               step.finite ? " (assumed to stop)" : "");
    for (const auto& [variable, value] : step.effects) {
      fmt::print("      {} = {}\n", variable.name, to_string(value));
    }
    if (step.starts) fmt::print("      a thread begins at {}\n", table.name_of(*step.starts));
  }
}

report::Status run_show(const Request& request) {
  for (const Subject& subject : subjects_of(request)) {
    const Table table(subject.variant);
    fmt::print("The steps of {}:\n", subject.label());
    show_steps(table);
    fmt::print("\nIts lemmas:\n");
    for (const Lemma& lemma : lemmas_of(table)) {
      fmt::print("  {}: {}\n      {}\n", lemma.name, lemma.meaning, to_string(lemma.formula));
    }
    fmt::print("\nIts ranking, above the distance that each thread has yet to go:\n");
    for (const Level& level : levels_of(table)) {
      fmt::print("  {}: {}\n      {}\n", level.name, level.meaning, to_string(level.value));
    }
    fmt::print("\nIts theorems:\n");
    for (const Theorem& theorem : theorems_of(table, subject.base)) {
      fmt::print("  {}: {}\n      if {}\n      then {}\n", theorem.property, theorem.meaning,
                 to_string(theorem.hypothesis()), to_string(theorem.conclusion));
    }
    fmt::print("\n");
  }
  return report::Status::expected;
}

}  // namespace

report::Action define_show(CLI::App& command) {
  const auto request = std::make_shared<Request>();
  add_subject_options(command, *request);
  return [request] { return run_show(*request); };
}

}  // namespace poolproof::proofs
