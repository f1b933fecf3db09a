// The command line that both sides share.
//
//   weak-SIDE                              each structure's name, and how many faults it has
//   weak-SIDE NAME FAULT|0 BOUND|none      "holds|violated|inconclusive EXECUTIONS CPU-SECONDS"
#pragma once

#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <optional>
#include <span>

#include "structures.hpp"

namespace poolproof::baseline {

struct Finding {
  const char* verdict;
  unsigned long long executions;
};

template <class R, class Structure>
void run_if_named(std::span<char*> words) {
  if (words.size() != 4) std::printf("%s %d\n", Structure::name.data(), Structure::faults);
  if (words.size() != 4 || words[1] != Structure::name) return;
  planted = std::atoi(words[2]);
  std::optional<int> bound;
  if (std::string_view(words[3]) != "none") bound = std::atoi(words[3]);
  const std::clock_t start = std::clock();
  const Finding found = R::template search<Structure>(bound);
  std::printf("%s %llu %.4f\n", found.verdict, found.executions,
              static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
}

template <class R>
void run_side(std::span<char*> words) {
  run_if_named<R, Deque<R>>(words);
  run_if_named<R, Queue<R>>(words);
  run_if_named<R, Seqlock<R>>(words);
  run_if_named<R, TicketLock<R>>(words);
}

}  // namespace poolproof::baseline
