// `pool-stress jvm`. It is a program of its own because the checker replaces operator new, which
// the subcommands on real threads must not have.
#include "jvm/compare.hpp"
#include "report/command_line.hpp"

namespace poolproof::jvm {
namespace {

constexpr const char* examples = R"(Examples:
  pool-stress jvm                              Generated scripts, and then the catalogue
  pool-stress jvm --scripts 10000 --races 0    More scripts, and no races
  pool-stress jvm shutdown-backout --races 5000 --variant jdk)";

void add_flags(CLI::App& app, Settings& settings) {
  app.add_option("--variant", settings.variants,
                 "Compare only this one. A hardened one is for classes that have the repairs")
      ->allow_extra_args(false)
      ->transform(
          CLI::IsMember({"jdk", "tomcat", "jdk-hardened", "tomcat-hardened"}, CLI::ignore_case));
  app.add_option("--scripts", settings.scripts,
                 "Scripts to generate for each pool; none by default if scenarios are named")
      ->check(CLI::Range(0, 100'000'000))
      ->capture_default_str();
  app.add_option("--seed", settings.seed, "Chooses the scripts")->capture_default_str();
  app.add_option("--races", settings.races, "How often to play each scenario that has threads")
      ->check(CLI::Range(0, 100'000'000))
      ->capture_default_str();
  app.add_option("--tomcat", settings.tomcat_classpath, "Tomcat's util and juli jars")
      ->type_name("CLASSPATH")
      ->envname("TOMCAT_CLASSPATH");
  app.add_option("--out", settings.out, "Save each script that differs here")->type_name("FOLDER");
}

int run(std::vector<std::string> arguments) {
  CLI::App app("Compares the jdk and tomcat variants with the real pools, on a JVM.",
               "pool-stress jvm");
  std::vector<std::string> names;
  Settings settings;
  report::CommonOptions common;
  app.add_option("scenarios", names, "Files, folders, or names in the catalogue");
  add_flags(app, settings);
  report::add_common_flags(app, common);
  app.footer(examples);

  return report::run_program(app, std::move(arguments), [&] {
    const Budget budget(common.time_limit);
    Paths inputs = scenario::input_files(names);
    std::ranges::copy(split(settings.tomcat_classpath, ":"), std::back_inserter(inputs));
    if (!names.empty() && app.count("--scripts") == 0) settings.scripts = 0;
    const scenario::Selection selection = scenario::load_all(names, budget);
    report::prepare(common.outputs, inputs, possible_scripts(settings, selection.files));
    if (selection.files.empty() && !selection.errors.empty()) {
      throw BadInput(selection.errors.front());
    }
    Findings findings = compare(settings, selection.files, budget);
    auto& errors = findings.report.errors;
    errors.insert(errors.end(), selection.errors.begin(), selection.errors.end());
    return report::publish(findings.report, common.outputs, findings.text);
  });
}

}  // namespace
}  // namespace poolproof::jvm

int main(int argc, char** argv) { return poolproof::jvm::run({argv + 1, argv + argc}); }
