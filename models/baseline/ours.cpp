// The other side of the comparison: our search, on one core.
#include <poolproof/checker/runtime.hpp>
#include <poolproof/checker/search.hpp>

#include "side.hpp"

namespace poolproof::baseline {
namespace {

checker::SearchResult search(const Program& program, const checker::SearchOptions& options) {
  return checker::explore({[run = program.run] { checker::model::record_outcome(run()); }},
                          options);
}

}  // namespace
}  // namespace poolproof::baseline

int main(int argc, char** argv) {
  namespace baseline = poolproof::baseline;
  return baseline::run_side(baseline::programs<poolproof::checker::Runtime>, baseline::search,
                            {argv + 1, argv + argc});
}
