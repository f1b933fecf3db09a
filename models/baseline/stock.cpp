// One side of the comparison: Relacy's context-bound search, as models/stock drives it.
#include <limits>

#include "side.hpp"
#include "stock/runtime.hpp"
#include "stock/search.hpp"

namespace poolproof::baseline {
namespace {

/// Relacy searches the one bound, and not each lower one first.
checker::SearchResult search(const Program& program, const checker::SearchOptions& options) {
  return stock::explore({[run = program.run] { stock::record_outcome(run()); }}, options,
                        options.bound.value_or(std::numeric_limits<int>::max() - 1));
}

}  // namespace
}  // namespace poolproof::baseline

int main(int argc, char** argv) {
  namespace baseline = poolproof::baseline;
  return baseline::run_side(baseline::programs<poolproof::stock::Runtime>, baseline::search,
                            {argv + 1, argv + argc});
}
