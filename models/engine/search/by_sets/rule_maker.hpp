// Runs the moves of a core with some of its parts, and gives each as a link.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "engine/search/by_sets/rule.hpp"
#include "engine/search/by_sets/split_state.hpp"
#include "engine/search/pass.hpp"

namespace poolproof::checker::detail {

/// Moves that have yet to be run.
struct Errand {
  CoreId core = 0;
  bool is_first = false;     ///< Those of the threads in the core are among them.
  std::vector<Place> parts;  ///< Sorted.
  std::vector<Place> tried;  ///< Sorted. The parts whose moves are known.
};

class RuleMaker {
 public:
  /// `may_go_on` is asked before each part.
  RuleMaker(Search& search, Depots& depots, std::function<bool()> may_go_on);

  /// Its violations are those that the search had found before, unless it has trouble.
  const Findings& findings() const { return findings_; }

  /// Whether it has met what a pass by sets cannot decide.
  bool has_trouble() const {
    return findings_.violations.size() > known_violations_ || !findings_.limit.empty() ||
           (machine_.renames() && findings_.needs_names) || machine_.has_new_habits();
  }

  /// Leads from the tuple of no parts to the program's first state.
  Link start();

  /// Each part that it tries gets all its links, or one that says it is blocked. It may stop short
  /// of the last part, after about `most` links.
  void run(Errand& errand, std::vector<Link>& links, std::size_t most);

  /// Only a state in which no loose thread can step may be a rest or a deadlock.
  void run_rest(CoreId core, std::span<const Place> tuple, std::vector<Link>& links);

 private:
  template <class Wanted>
  void run_moves(CoreId core, std::span<const Place> places, std::vector<Link>& links,
                 Wanted wanted);
  bool is_rest(Move move) const;
  Link describe(int mover, std::span<const Place> places, ThreadSet unfinished);
  Link link_to(CoreId core);

  Budget& budget_;
  Depots& depots_;
  std::function<bool()> may_go_on_;
  Findings findings_;
  std::size_t known_violations_ = findings_.violations.size();
  Machine machine_;
  SplitState state_;

  std::vector<Move> moves_;
  Rule rule_{};
  std::vector<std::uint64_t> words_;
  std::vector<Place> shifted_;  ///< The parts that moves have given, with the core as it was.
};

}  // namespace poolproof::checker::detail
