#include "stock/search.hpp"

#include <utility>

#include "stock/session.hpp"

namespace poolproof::stock {
namespace {

/// A search keeps only the choices, so each violation is run once more for its words.
checker::SearchResult narrated(const checker::Program& program, Session& ended) {
  ended.result.seconds = ended.seconds();
  for (checker::Trace& trace : ended.result.violations) {
    trace = stock::replay(program, trace.choices, trace.property);
  }
  return std::move(ended.result);
}

}  // namespace

checker::SearchResult explore(const checker::Program& program,
                              const checker::SearchOptions& options, int first_bound) {
  Session session(program, options.limits, options.stop_at_first);
  checker::SearchResult& result = session.result;
  for (int bound = first_bound; !result.complete; ++bound) {
    session.progress.bound = bound;
    if (!session.run({.kind = Pass::Kind::bounded, .bound = bound})) break;
    result.covered_bound = bound;
    // A schedule with more preemptions begins as one with `bound` of them does.
    result.complete = bound == options.bound || session.most_preemptions < bound;
  }
  if (result.complete) result.limit.clear();
  return narrated(program, session);
}

checker::SearchResult sample(const checker::Program& program,
                             const checker::SampleOptions& options) {
  Session session(program, options.limits, options.stop_at_first);
  if (options.runs > 0) {
    session.run({.kind = Pass::Kind::random, .seed = options.seed, .runs = options.runs});
  }
  return narrated(program, session);
}

checker::Trace replay(const checker::Program& program, const checker::Choices& choices,
                      const std::string& property) {
  Session session(program, {}, /*stop_at_first=*/false);
  session.follow(choices, property);
  session.run({.kind = Pass::Kind::scripted});
  const checker::SearchResult& result = session.result;
  if (!result.violations.empty()) return result.violations.front();
  throw checker::Diverged(result.limit.empty() ? "its choices end without violating " + property
                                               : "it is stopped by " + result.limit);
}

}  // namespace poolproof::stock
