// pool-check advise: the rules' answers for each pool, and the searches that test them.
#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "cli/commands.hpp"
#include "cli/options.hpp"
#include "pool/advise/flags.hpp"
#include "pool/advise/rules.hpp"
#include "pool/advise/trials.hpp"
#include "pool/advise/wording.hpp"
#include "pool/findings/match.hpp"
#include "pool/relacy/engine.hpp"
#include "pool/scenario/format.hpp"
#include "report/expectation.hpp"
#include "report/formats.hpp"

namespace poolproof::cli {
namespace {

constexpr const char* advise_examples = R"(Examples:
  pool-check advise conf/server.xml          Tomcat's executors and connectors
  pool-check advise application*.yml         Spring Boot's pools, under each profile
  pool-check advise application.properties --profile prod --set THREADS=50
  pool-check advise --core 4 --max 4         Executors.newFixedThreadPool(4)
  pool-check advise --pool tomcat --core 10 --max 200 --rejection caller-runs

The exit status is 0 if it could answer, whether or not findings apply.)";

struct AdviseOptions : report::CommonOptions {
  std::vector<std::string> files;
  advise::Flags flags;
  std::string out;
  int jobs = 1;
  bool no_search = false;
};

struct PoolTrial {
  advise::Kind kind;
  std::filesystem::path path;
  scenario::Scenario scenario;
};

/// Pools that scale down alike share their trials.
std::filesystem::path trials_folder(const advise::Pool& pool, const std::string& out) {
  const advise::Settings small = advise::scaled_down(pool.settings);
  std::string name =
      fmt::format("{} {}", advise::variant_of(small.kind).name, advise::describe(small));
  std::erase(name, ',');
  std::ranges::replace(name, ' ', '-');
  return std::filesystem::path(out) / name;
}

std::vector<PoolTrial> trials_for(const std::vector<advise::Pool>& pools, const std::string& out) {
  std::vector<PoolTrial> trials;
  std::set<std::string> folders;
  for (const advise::Pool& pool : pools) {
    const std::filesystem::path folder = trials_folder(pool, out);
    if (!folders.insert(folder).second) continue;
    for (const advise::Trial& trial : advise::trials_of(advise::scaled_down(pool.settings))) {
      trials.push_back({pool.settings.kind, folder / (trial.name + ".toml"), trial.scenario});
    }
  }
  return trials;
}

/// A violation is expected if it matches a finding that the rules allow in this trial.
report::Result result_of_trial(const PoolTrial& trial, const checker::SearchResult& search) {
  const NamedVariant& named = advise::variant_of(trial.kind);
  report::Expectation expectation{.bound = trial.scenario.bound};
  for (const checker::Trace& trace : search.violations) {
    const findings::Finding* const known = findings::match(trace, named.variant);
    if (known != nullptr && advise::allows(trial.kind, trial.scenario, known->id)) {
      expectation.violated.insert(trace.property);
    }
  }
  report::Result result = report::judge(search, trial.scenario.bound, expectation);
  result.subject = trial.path;
  result.variant = named.name;
  const relacy::Engine engine;
  report::add_search_fields(result, engine.name(), engine.model_name(), search.states);
  result.extra["findings"] = findings::ids_matched(search.violations, named.variant);
  return result;
}

void search_trials(const std::vector<PoolTrial>& trials, int jobs, const Budget& budget,
                   report::Report& report) {
  const auto search = [&](std::size_t index, WorkCounter& executions) {
    const PoolTrial& trial = trials[index];
    checker::SearchOptions options{.bound = trial.scenario.bound};
    options.limits.seconds = budget.seconds_left();
    options.limits.on_progress = [&](const checker::Progress& progress) {
      executions = progress.executions;
      return !interrupted();
    };
    const relacy::Engine engine;
    const auto program = engine.program(trial.scenario, advise::variant_of(trial.kind).variant);
    return report::Report{.results = {result_of_trial(trial, engine.explore(program, options))}};
  };
  const auto failed = [&](std::size_t index, const std::string& how) {
    report::Result result = result_of_trial(trials[index], {});
    result.note = "the search " + how;
    return result;
  };
  report::gather({.count = trials.size(),
                  .at_once = jobs,
                  .unit = "execution",
                  .run = search,
                  .failed = failed},
                 budget, report);
}

/// Each with what its search found under [expect], so that `pool-check` can say "as expected".
void save_trials(const std::vector<PoolTrial>& trials, report::Report& report) try {
  for (std::size_t i = 0; i < trials.size(); ++i) {
    const report::Result& result = report.results[i];
    scenario::Scenario scenario = trials[i].scenario;
    for (const std::string& property : result.violated)
      scenario.expect[result.variant].insert(property);
    write_file(trials[i].path, scenario::to_toml(scenario));
  }
} catch (const BadInput& error) {
  report.add_unsaved(error);
}

advise::Evidence evidence_in(const std::filesystem::path& folder, const report::Report& report) {
  advise::Evidence evidence;
  for (const report::Result& result : report.results) {
    const std::filesystem::path path = result.subject;
    if (path.parent_path() != folder) continue;
    evidence.folder = folder;
    for (const std::string& id : report::findings_in(result))
      evidence.scenarios.emplace(id, path.filename());
  }
  return evidence;
}

report::Fields fields_of(const advise::Pool& pool, const advise::Evidence& evidence) {
  std::vector<std::string> ids;
  std::vector<std::string> conditions;
  std::vector<std::string> under_load;
  std::vector<std::string> ruled_out;
  for (const advise::Answer& answer : advise::answers_for(pool.settings)) {
    (answer.applies() ? ids : ruled_out).emplace_back(answer.finding->id);
    if (answer.applies()) conditions.push_back(advise::condition_of(answer));
    if (answer.under_load()) under_load.push_back(ids.back());
  }
  const scenario::PoolShape& shape = pool.settings.shape;
  return {{"name", pool.name},
          {"pool", std::string(pool.settings.is_tomcat() ? "tomcat" : "jdk")},
          {"core", std::int64_t{shape.core}},
          {"max", std::int64_t{shape.max}},
          {"queue", shape.queue ? report::Field(std::int64_t{*shape.queue}) : report::Field()},
          {"core_timeout", shape.core_timeout},
          {"rejection", std::string(word_for(shape.rejection, scenario::rejection_names))},
          {"findings", ids},
          {"conditions", conditions},
          {"in_ordinary_service", under_load},
          {"ruled_out", ruled_out},
          {"traps", advise::traps_of(pool)},
          {"scenarios", evidence.folder}};
}

std::string closing_lines(const advise::Reading& reading, const report::Report& report,
                          std::size_t width) {
  std::string text;
  for (const advise::Pool& pool : reading.pools) text += advise::in_short(pool, width);
  if (!text.empty()) text = "In short:\n" + text + '\n';
  for (const std::string& note : reading.notes) text += wrapped("Note: " + note, width);
  if (reading.pools.empty()) return text;
  text += wrapped(
      "A pool that code resizes, or gives a handler, has other settings: ask again with those. "
      "Most "
      "findings need a rare race; docs/findings.md has each.",
      width);
  std::size_t agreeing = 0;
  for (const report::Result& result : report.results) {
    const report::Status status = report::status_of(result);
    agreeing += status == report::Status::expected ? 1 : 0;
    if (status != report::Status::unexpected) continue;
    text += wrapped(fmt::format("NOT AS EXPECTED, so do not rely on what is ruled out: {} is {}.",
                                result.subject, report::describe(result)),
                    width);
  }
  if (report.results.empty()) return text;
  return text + fmt::format("{} of {} searches ended, and agree with these answers.\n", agreeing,
                            report.results.size());
}

report::Status give_advice(const AdviseOptions& options) {
  const Budget budget(options.time_limit);
  const advise::Reading reading = advise::read_request(options.files, options.flags, budget);
  const auto trials =
      options.no_search ? std::vector<PoolTrial>() : trials_for(reading.pools, options.out);
  Paths saved;
  for (const PoolTrial& trial : trials) saved.push_back(trial.path);
  report::prepare(options.outputs, {options.files.begin(), options.files.end()}, saved);

  report::Report report{.program = "pool-check", .errors = reading.errors};
  report.extra["notes"] = reading.notes;
  search_trials(trials, options.jobs, budget, report);
  save_trials(trials, report);
  const std::size_t width = report::terminal_width();
  std::string text;
  std::vector<report::Fields>& pools = report.pools.emplace();
  for (const advise::Pool& pool : reading.pools) {
    const advise::Evidence evidence = evidence_in(trials_folder(pool, options.out), report);
    pools.push_back(fields_of(pool, evidence));
    text += advise::to_text(pool, evidence, width) + '\n';
  }
  return report::publish_as(report, options.outputs, text + closing_lines(reading, report, width));
}

}  // namespace

report::Action define_advise(CLI::App& command) {
  const auto options = std::make_shared<AdviseOptions>();
  advise::Flags& flags = options->flags;
  report::add_value(command, "files", "", options->files,
                    "server.xml, or Spring Boot's .properties or .yml");
  report::add_list(command, "--profile", "NAME", flags.profiles, "Spring's active profile");
  report::add_value(command, "--set", "NAME=VALUE", flags.values,
                    "A placeholder, a Spring key or an environment variable; may be repeated")
      ->allow_extra_args(false);
  report::add_value(command, "--pool", "jdk|tomcat", flags.pool,
                    "Whose constructor (default: jdk)");
  report::add_value(command, "--core", "N", flags.core, "Its core size");
  report::add_value(command, "--max", "N", flags.max, "Its maximum size");
  report::add_value(command, "--queue", "N|unbounded", flags.queue,
                    "Its queue's capacity; 0 is a SynchronousQueue (default: unbounded)");
  report::add_value(command, "--keep-alive", "TIME", flags.keep_alive,
                    "Such as 0 or 60s (default: 60s)");
  command.add_flag("--core-timeout", flags.core_timeout, "It has allowCoreThreadTimeOut(true)");
  command.add_flag("--renewal", flags.renewal, "Something calls Tomcat's contextStopping on it");
  report::add_value(command, "--rejection", "POLICY", flags.rejection,
                    "Of every pool: abort (the default), caller-runs, discard or discard-oldest");
  report::add_value(command, "--tomcat-version", "X.Y.Z", flags.tomcat_version,
                    "Default: the latest");
  command.add_flag("--no-search", options->no_search,
                   "Answer by the rules alone, and write no scenario");
  add_out_and_jobs(command, options->out, options->jobs, "poolproof-advice",
                   "the scaled scenarios");
  report::add_common_flags(command, *options);
  command.footer(advise_examples);
  return [options] { return give_advice(*options); };
}

}  // namespace poolproof::cli
