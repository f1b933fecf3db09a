// Runs the catalogue or the fuzzer on a pool of your own, inside a GoogleTest test. Link
// poolproof::catalog, and for a pool on the standard's types poolproof::instrumented too.
// check/adapter.hpp says what the adapter must do.
#pragma once

#include <poolproof/check.hpp>

// As in check.hpp.
#pragma push_macro("min")
#pragma push_macro("max")
#undef min
#undef max
#include <poolproof/check/black_box.hpp>
#pragma pop_macro("max")
#pragma pop_macro("min")

namespace poolproof::check {

/// Leaves the judgement to the caller.
template <PoolAdapter Adapter>
PoolResult attempt_pool(Mode mode = Mode::explore, const PoolOptions& options = {}) {
  const detail::StrayFailures stray_failures;
  return run_scenarios(BlackBox::of<Adapter>(), mode, options, detail::next_search_of_test());
}

/// Explores each scenario that the adapter can play, and lists the others as skipped.
template <PoolAdapter Adapter>
void explore_pool(const PoolOptions& options = {}, Where where = Where::current()) {
  expect_pass(attempt_pool<Adapter>(Mode::explore, options), where);
}

/// Invents scenarios, and tries random schedules of each.
template <PoolAdapter Adapter>
void fuzz_pool(const PoolOptions& options = {}, Where where = Where::current()) {
  expect_pass(attempt_pool<Adapter>(Mode::fuzz, options), where);
}

}  // namespace poolproof::check
