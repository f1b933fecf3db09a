// The other side of the comparison: our search, on one core.
#include <poolproof/checker/runtime.hpp>
#include <poolproof/checker/search.hpp>

#include "side.hpp"

namespace poolproof::baseline {
namespace {

Finding search(const Request& request) {
  const auto main = [run = request.program.run] { checker::model::record_outcome(run()); };
  checker::SearchOptions options{.bound = request.bound, .spurious_wakeups = false};
  options.limits.on_progress = [&](const checker::Progress& /*unused*/) {
    return cpu_seconds() < request.cap;
  };
  const checker::SearchResult result = checker::explore({main}, options);

  Finding finding{result.complete, result.executions, result.outcomes};
  for (const checker::Trace& trace : result.violations) finding.violated += trace.property;
  return finding;
}

}  // namespace
}  // namespace poolproof::baseline

int main(int argc, char** argv) {
  namespace baseline = poolproof::baseline;
  return baseline::run_side(baseline::programs<poolproof::checker::Runtime>, baseline::search,
                            {argv + 1, argv + argc});
}
