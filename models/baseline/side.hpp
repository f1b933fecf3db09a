// What both sides of the comparison share: the programs, the command line and the output.
//
//   baseline-SIDE small|pool                 the names of those programs
//   baseline-SIDE NAME BOUND|none SECONDS    "complete|capped EXECUTIONS CPU-SECONDS", then the
//                                            outcomes in order, or else the property violated
#pragma once

#include <array>
#include <cstdint>
#include <cstdio>
#include <ctime>
#include <exception>
#include <optional>
#include <set>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "pool_programs.hpp"
#include "small_programs.hpp"

namespace poolproof::baseline {

struct Program {
  std::string_view group;
  std::string_view name;
  int threads;  ///< The most that it starts in any execution up to bound 3, with its first.
  std::string (*run)();
};

template <class R, class Small = SmallPrograms<R>, class Pool = PoolPrograms<R>>
inline constexpr std::array programs{
    Program{"small", "lost-update", 2, Small::lost_update},
    Program{"small", "store-buffer", 3, Small::store_buffer},
    Program{"small", "compare-and-set", 3, Small::compare_and_set},
    Program{"small", "timed-wait", 2, Small::timed_wait},
    Program{"small", "pass-the-turn", 3, Small::pass_the_turn},
    Program{"small", "lock-order", 2, Small::lock_order},
    Program{"small", "early-flag", 2, Small::early_flag},
    Program{"pool", "two-submitters", 7, Pool::two_submitters},
    Program{"pool", "worker-retires", 5, Pool::worker_retires},
    Program{"pool", "last-worker-retires", 4, Pool::last_worker_retires},
    Program{"pool", "full-queue", 4, Pool::full_queue},
    Program{"pool", "shutdown-now", 3, Pool::shutdown_now},
    Program{"pool", "cancel", 3, Pool::cancel},
};

struct Request {
  Program program;
  std::optional<int> bound;
  double cap = 0;  ///< In CPU seconds.
};

struct Finding {
  bool complete = false;
  std::uint64_t executions = 0;
  std::set<std::string> outcomes;
  std::string violated;
};

inline double cpu_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

inline void measure(Finding (*search)(const Request&), const Request& request) {
  const double start = cpu_seconds();
  const Finding finding = search(request);
  std::printf("%s %s %.4f\n", finding.complete ? "complete" : "capped",
              std::to_string(finding.executions).c_str(), cpu_seconds() - start);
  if (finding.violated.empty()) {
    for (const std::string& outcome : finding.outcomes) std::puts(outcome.c_str());
  } else {
    std::printf("violated: %s\n", finding.violated.c_str());
  }
}

inline int run_side(std::span<const Program> all, Finding (*search)(const Request&),
                    const std::vector<std::string>& words) try {
  bool known = false;
  for (const Program& program : all) {
    if (words.size() == 1 && words[0] == program.group) {
      std::puts(std::string(program.name).c_str());
      known = true;
    } else if (words.size() == 3 && words[0] == program.name) {
      const auto bound = words[1] == "none" ? std::nullopt : std::optional(std::stoi(words[1]));
      measure(search, {program, bound, std::stod(words[2])});
      known = true;
    }
  }
  if (!known) throw std::invalid_argument("give small, pool, or NAME BOUND|none SECONDS");
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "baseline: %s\n", error.what());
  return 2;
}

}  // namespace poolproof::baseline
