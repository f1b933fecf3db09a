// Runs a program under rl::run_test. The options and results are the engine's plain data, so that
// a report can show either, and none of the engine's code runs.
#pragma once

#include <string>

#include <poolproof/checker/search.hpp>

namespace poolproof::stock {

// These run in the calling process, one at a time. Besides the properties that the program names,
// they report "data-race", "deadlock" and "exception", each of which ends its execution. Relacy
// remembers no state, so a result's `states` are its steps outside setup and closing, with repeats.

/// Relacy's context-bound scheduler, at each bound from `first_bound` up. With no bound it goes on
/// until one has held nothing back. It has no reductions, jobs or spurious wake-ups.
checker::SearchResult explore(const checker::Program& program,
                              const checker::SearchOptions& options, int first_bound = 0);

/// Relacy's random scheduler, whichever the options name.
checker::SearchResult sample(const checker::Program& program,
                             const checker::SampleOptions& options);

/// Follows the choices of one of their traces until `property` is violated. Throws
/// checker::Diverged if it cannot.
checker::Trace replay(const checker::Program& program, const checker::Choices& choices,
                      const std::string& property);

}  // namespace poolproof::stock
