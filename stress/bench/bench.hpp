// The benchmark. docs/benchmark.md gives its method.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "bench/machine.hpp"
#include "report/result.hpp"
#include "support/budget.hpp"

namespace poolproof::bench {

struct Settings {
#ifdef POOLPROOF_TASKFLOW
  std::vector<std::string> peers{"jdk", "asio", "tbb", "taskflow"};
#else
  std::vector<std::string> peers{"jdk", "asio", "tbb"};
#endif
  std::vector<std::string> machines{machine_names.begin(), machine_names.end()};
  int rounds = 5;
  std::int64_t tasks = 500'000;
  std::int64_t retirements = 10'000;
};

struct Outcome {
  report::Report report;  ///< A result for each figure, `sampled` once it has been measured.
  std::string tables;
};

Outcome run(const Settings& settings, const Budget& budget);

}  // namespace poolproof::bench
