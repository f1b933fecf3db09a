#include "soak/soak.hpp"

#include <memory>
#include <random>

#include "cli/commands.hpp"
#include "pool/scenario/files.hpp"

namespace poolproof::stress {
namespace {

report::Status run_soak(soak::Settings settings, const report::CommonOptions& common) {
  constexpr double usual_seconds = 10;
  constexpr std::uint64_t usual_rounds_per_file = 100;
  std::optional<double> seconds = common.time_limit;
  if (!seconds && !settings.tasks && !settings.rounds) {
    if (settings.files.empty()) seconds = usual_seconds;
    if (!settings.files.empty()) settings.rounds = usual_rounds_per_file;
  }
  report::prepare(common.outputs, scenario::input_files(settings.files));
  std::cerr << "Soaking with seed " << settings.seed << ".\n";
  const report::Report report = soak::run(settings, Budget(seconds));
  std::string details;
  for (const report::Result& result : report.results) {
    if (!result.details.empty()) details += result.details + '\n';
  }
  return report::publish(report, common.outputs, details);
}

}  // namespace

report::Action define_soak(CLI::App& command) {
  const auto settings = std::make_shared<soak::Settings>();
  const auto common = std::make_shared<report::CommonOptions>();
  const auto amount = CLI::Range(std::uint64_t{1}, std::uint64_t{1} << 50U).description("");
  const auto set_plant = [settings](const std::string& word) {
    settings->plant = static_cast<soak::Plant>(pick("fault", word, soak::plant_names));
  };
  settings->seed = std::random_device()();
  CLI::Option* const files =
      command.add_option("scenarios", settings->files, "Files, folders, or names in the catalogue")
          ->type_name("");
  command.add_option("--variant", settings->variants, "Only this variant; may be repeated")
      ->type_name("V")
      ->delimiter(',')
      ->allow_extra_args(false);
  report::add_seed_option(command, settings->seed);
  command.add_option("--tasks", settings->tasks, "End each variant's run after this many tasks")
      ->type_name("N")
      ->check(amount);
  command.add_option("--runs", settings->rounds, "Or after this many pools")
      ->type_name("N")
      ->check(amount);
  command.add_option("--watchdog", settings->watchdog_seconds, "Call a pool hung after this long")
      ->type_name("SECONDS")
      ->check(CLI::Range(0.1, 1e6).description(""))
      ->capture_default_str();
  command
      .add_option_function<std::string>("--plant", set_plant, "Add a fault, to see the run fail")
      ->type_name("race|loss|hang")
      ->excludes(files);
  report::add_common_flags(command, *common);
  command.footer(R"(Examples:
  pool-stress soak                           Random calls on both hardened variants, for 10 seconds
  pool-stress soak --tasks 1000000 --seed 7  The same pools and calls every time
  pool-stress soak shutdown-backout          Play a scenario 100 times on each of its variants)");
  return [=] { return run_soak(*settings, *common); };
}

}  // namespace poolproof::stress
