// pool-prove prove: the table of theorems.
#include "prover/prove.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "cli/commands.hpp"
#include "prover/expected.hpp"
#include "support/table.hpp"
#include "support/text.hpp"

namespace poolproof::proofs {
namespace {

struct ProveOptions : Request {
  std::string solver = "z3";
  std::string emit;  ///< A folder, or nothing.
  bool paths = false;
};

const KnownViolation* known_violation(const Subject& subject, std::string_view property) {
  const auto* const found = std::ranges::find_if(known_violations, [&](const auto& known) {
    return known.variant == subject.name && known.property == property;
  });
  return found == known_violations.end() ? nullptr : found;
}

void state_assumptions(const Theorem& theorem, report::Result& result) {
  std::vector<std::string> assumptions;
  for (const auto& [meaning, formula, scenario] : theorem.assumptions) {
    assumptions.push_back(scenario.empty() ? meaning
                                           : fmt::format("{} (see {})", meaning, scenario));
  }
  if (!assumptions.empty()) result.note = fmt::format("if {}", fmt::join(assumptions, " and "));
  if (theorem.liveness) {
    std::vector<std::string_view> briefs;
    for (const auto& [brief, meaning] : liveness_assumptions) {
      briefs.push_back(brief);
      assumptions.emplace_back(meaning);
    }
    result.note = fmt::format("if {}", fmt::join(briefs, ", "));
  }
  result.extra["assumptions"] = assumptions;
  result.extra["statement"] = theorem.meaning;
}

report::Result result_of(const Subject& subject, const Table& table, const Judgement& judgement) {
  using report::Status;
  const KnownViolation* const known = known_violation(subject, judgement.theorem.property);
  report::Result result{.subject = std::string(judgement.theorem.property),
                        .variant = std::string(subject.name),
                        .without = subject.without,
                        .verdict = judgement.verdict,
                        .complete = judgement.verdict != report::Verdict::inconclusive,
                        .coverage = "any size"};
  state_assumptions(judgement.theorem, result);
  if (judgement.counterexample) {
    result.status = known != nullptr ? Status::expected : Status::unexpected;
    result.violated = {result.subject};
    result.details = to_text(table, *judgement.counterexample);
    const Path& path = *judgement.counterexample;
    result.note = "a path of " + counted(path.moves.size(), "step");
    if (path.looping > 0)
      result.note += fmt::format(", whose last {} repeat for ever", path.looping);
    if (known != nullptr) result.note += fmt::format("; in the code, see {}", known->scenario);
  } else if (judgement.verdict == report::Verdict::proved) {
    result.status = known == nullptr ? Status::expected : Status::unexpected;
    if (known != nullptr) result.note = fmt::format("proved, yet {} breaks it", known->scenario);
  } else {
    result.note = judgement.doubt;
  }
  return result;
}

/// One of the files that --emit writes for a variant.
std::filesystem::path emitted(const std::filesystem::path& folder, const Subject& subject,
                              std::string_view part, std::string_view ending = "") {
  return folder /
         fmt::format("{}.{}{}", report::variant_stem(subject.name, subject.without), part, ending);
}

Paths possible_files(const std::string& folder, const std::vector<Subject>& subjects) {
  Paths paths;
  if (folder.empty()) return paths;
  for (const Subject& subject : subjects) {
    for (const char* part : {"smt2", "vacuity.smt2", "ranking.smt2"}) {
      paths.push_back(emitted(folder, subject, part));
    }
    for (const Theorem& theorem : theorems_of(Table(subject.variant), subject.base)) {
      paths.push_back(emitted(folder, subject, theorem.property, ".txt"));
    }
  }
  return paths;
}

void emit(const std::filesystem::path& folder, const Subject& subject, const Table& table,
          const Proof& proof) {
  const std::vector<Theorem> proved = proof.proved();
  const std::string title = "; poolproof, " + subject.label();
  if (!proof.ranking.empty()) {
    write_file(emitted(folder, subject, "ranking.smt2"),
               title + ": each step lowers the rank.\n" +
                   ranking_script(table, proof.lemmas, proof.ranking, ranked_steps(table)).text);
  }
  if (!proved.empty()) {
    write_file(emitted(folder, subject, "smt2"),
               title + ": the theorems that are proved.\n" +
                   proof_script(table, proof.lemmas, proved).text);
    write_file(emitted(folder, subject, "vacuity.smt2"),
               title + ": no step and no theorem is empty.\n" +
                   vacuity_script(table, proof.lemmas, proved).text);
  }
  for (const Judgement& judgement : proof.judgements) {
    if (!judgement.counterexample) continue;
    write_file(emitted(folder, subject, judgement.theorem.property, ".txt"),
               to_text(table, *judgement.counterexample));
  }
}

std::string summary_of(const Subject& subject, const Table& table, const Proof& proof) {
  std::string text =
      fmt::format("{}: {} locations, {} steps, {} lemmas\n", subject.label(),
                  table.slot_count() - var::all.size(), table.steps.size(), proof.lemmas.size());
  if (!proof.ranking.empty()) {
    text +=
        fmt::format("  {} of the steps lower a rank of {} levels; the others are assumed to stop\n",
                    ranked_steps(table).size(), proof.ranking.size());
  }
  if (!proof.dropped_lemmas.empty()) {
    text += fmt::format("  not inductive: {}\n", fmt::join(proof.dropped_lemmas, ", "));
  }
  for (const Step* step : proof.dead_steps)
    text += "  never fires: " + table.describe(*step) + '\n';
  return text;
}

report::Status run_prove(const ProveOptions& options) {
  const std::vector<Subject> subjects = subjects_of(options);
  const Budget budget(options.time_limit);
  const std::string name(solver_names.at(pick("solver", options.solver, solver_names)));
  const Solver solver(name, budget);
  report::prepare(options.outputs, {}, possible_files(options.emit, subjects));

  report::Report report{.program = "pool-prove", .subject = "property"};
  try {
    report.build.tools[name] = solver.version();
  } catch (const NoAnswer&) {
    report.build.tools[name] = "unknown";  // The proofs will say what is wrong with it.
  }
  std::string paths;
  std::string summaries;
  ProgressLine progress;
  for (const Subject& subject : subjects) {
    progress.show(subject.label());
    const double began = budget.seconds_used();
    const Table table(subject.variant);
    const Proof proof = prove(table, theorems_of(table, subject.base), solver, budget);
    if (!options.emit.empty()) emit(options.emit, subject, table, proof);
    summaries += summary_of(subject, table, proof);
    for (const Judgement& judgement : proof.judgements) {
      report::Result& result = report.results.emplace_back(result_of(subject, table, judgement));
      result.seconds =
          (budget.seconds_used() - began) / static_cast<double>(proof.judgements.size());
      if (judgement.counterexample &&
          (options.paths || result.status != report::Status::expected)) {
        paths +=
            fmt::format("{} violates {}: {}\n", subject.label(), result.subject, result.details);
      }
    }
  }
  progress.clear();
  summaries +=
      "\nA failed thread creation may leave tasks queued with no worker. No theorem says that "
      "those\nstart, or that their pool terminates.\n";
  summaries += fmt::format("\n{} and {} assume:\n", eventual_start, eventual_termination);
  for (const auto& each : liveness_assumptions)
    summaries += fmt::format("  {}: {}\n", each.brief, each.meaning);
  return report::publish(report, options.outputs, paths + summaries + '\n');
}

}  // namespace

report::Action define_prove(CLI::App& command) {
  const auto options = std::make_shared<ProveOptions>();
  add_subject_options(command, *options);
  report::add_value(command, "--solver", "NAME", options->solver, "z3 (the default) or cvc5");
  report::add_value(command, "--emit", "FOLDER", options->emit,
                    "Write the obligations and the counterexamples");
  command.add_flag("--paths", options->paths, "Print the expected counterexamples too");
  report::add_common_flags(command, *options);
  return [options] { return run_prove(*options); };
}

}  // namespace poolproof::proofs
