// The whole comparison of the faithful variants with the real pools. docs/fidelity.md explains it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "jvm/upstream.hpp"
#include "pool/scenario/files.hpp"
#include "report/result.hpp"
#include "support/budget.hpp"
#include "support/paths.hpp"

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

/// All that compare() could save.
Paths possible_scripts(const Settings& settings, const std::vector<scenario::ScenarioFile>& files);

/// A scenario with threads is raced, and one with none is compared step by step.
Findings compare(const Settings& settings, const std::vector<scenario::ScenarioFile>& files,
                 const Budget& budget);

}  // namespace poolproof::jvm
