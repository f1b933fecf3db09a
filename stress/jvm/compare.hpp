// The whole comparison of the faithful variants with the real pools. docs/fidelity.md explains it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "jvm/upstream.hpp"
#include "pool/scenario/files.hpp"
#include "report/result.hpp"
#include "support/budget.hpp"
#include "support/files.hpp"

namespace poolproof::jvm {

struct Settings {
  std::vector<std::string> variants{"jdk", "tomcat"};
  std::uint32_t scripts = 500;  ///< To generate for each variant.
  std::uint32_t seed = 0;
  int races = 100;  ///< For each scenario with threads, and each variant.
  std::string tomcat_classpath = installed_tomcat();
  std::filesystem::path out;  ///< Where a script that differs is saved, if anywhere.
};

struct Findings {
  report::Report report;
  std::string text;  ///< Each difference, and the departures that were met.
};

/// A random script: a valid scenario that is all setup, which the variant and its upstream can both
/// play. It depends on the arguments alone. Its steps may block, which the checker's own setup
/// would refuse.
scenario::Scenario script_for(Variant variant, std::uint32_t seed, std::uint32_t number);

/// Searches at the scenario's bound, and at higher ones while an outcome of `seen` is unreached.
/// Fills in all of the result but its names and its time. Throws checker::BadProgram.
report::Result judge_outcomes(const scenario::Scenario& scenario, Variant variant,
                              const std::set<std::string>& seen, const Budget& budget);

/// All that compare() could save.
Paths possible_scripts(const Settings& settings, const std::vector<scenario::ScenarioFile>& files);

/// A scenario with threads is raced, and one with none is compared step by step.
Findings compare(const Settings& settings, const std::vector<scenario::ScenarioFile>& files,
                 const Budget& budget);

}  // namespace poolproof::jvm
