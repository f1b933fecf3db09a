// What both sides of the comparison share: the programs, the command line and the output.
//
//   baseline-SIDE small|pool                 the names of those programs
//   baseline-SIDE NAME BOUND|none SECONDS    "complete|capped EXECUTIONS CPU-SECONDS", then the
//                                            outcomes in order, or else the property violated
#pragma once

#include <array>
#include <cstdio>
#include <ctime>
#include <exception>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include <poolproof/checker/search.hpp>

#include "pool_programs.hpp"
#include "small_programs.hpp"

namespace poolproof::baseline {

struct Program {
  std::string_view group;
  std::string_view name;
  std::string (*run)();
};

template <class R, class Small = SmallPrograms<R>, class Pool = PoolPrograms<R>>
inline constexpr std::array programs{
    Program{"small", "lost-update", Small::lost_update},
    Program{"small", "store-buffer", Small::store_buffer},
    Program{"small", "compare-and-set", Small::compare_and_set},
    Program{"small", "timed-wait", Small::timed_wait},
    Program{"small", "pass-the-turn", Small::pass_the_turn},
    Program{"small", "lock-order", Small::lock_order},
    Program{"small", "early-flag", Small::early_flag},
    Program{"pool", "two-submitters", Pool::two_submitters},
    Program{"pool", "worker-retires", Pool::worker_retires},
    Program{"pool", "last-worker-retires", Pool::last_worker_retires},
    Program{"pool", "full-queue", Pool::full_queue},
    Program{"pool", "shutdown-now", Pool::shutdown_now},
    Program{"pool", "cancel", Pool::cancel},
};

using Search = checker::SearchResult (*)(const Program&, const checker::SearchOptions&);

inline double cpu_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

/// `cap` is in CPU seconds.
inline void measure(Search search, const Program& program, std::optional<int> bound, double cap) {
  checker::SearchOptions options{.bound = bound, .spurious_wakeups = false};
  options.limits.on_progress = [cap](const checker::Progress&) { return cpu_seconds() < cap; };
  const double start = cpu_seconds();
  const checker::SearchResult result = search(program, options);
  std::printf("%s %s %.4f\n", result.complete ? "complete" : "capped",
              std::to_string(result.executions).c_str(), cpu_seconds() - start);
  for (const checker::Trace& trace : result.violations) {
    std::printf("violated: %s\n", trace.property.c_str());
  }
  if (!result.violations.empty()) return;
  for (const std::string& outcome : result.outcomes) std::puts(outcome.c_str());
}

inline int run_side(std::span<const Program> all, Search search,
                    const std::vector<std::string>& words) try {
  bool known = false;
  for (const Program& program : all) {
    if (words.size() == 1 && words[0] == program.group) {
      std::puts(std::string(program.name).c_str());
      known = true;
    } else if (words.size() == 3 && words[0] == program.name) {
      const auto bound = words[1] == "none" ? std::nullopt : std::optional(std::stoi(words[1]));
      measure(search, program, bound, std::stod(words[2]));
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
