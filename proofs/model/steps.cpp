// What the steps of all the functions share.
#include "model/steps.hpp"

namespace poolproof::proofs {

using namespace var;  // NOLINT(*-using-namespace): the steps read as formulas.

void Steps::write() {
  submit();
  execute();
  recheck_queued();
  add_worker();
  run_task();
  get_task();
  process_worker_exit();
  try_terminate("try_terminate", Entry::unlocked, "try_terminate.done");
  shutdown();
  remove();
  if (follows_resizing(table_.variant())) resize();
  other_calls();
  renew_allowances();
}

Row Steps::at(const std::string& location, Access access) const {
  return {table_, {.from = table_.location(location), .access = access}};
}

/// Any number of clients may begin any call at any time.
Row Steps::call(Access access) const { return Row(table_, {.access = access}).optional().finite(); }

Row Steps::resume(const std::string& caller, const std::string& callee,
                  const std::string& exit) const {
  return {table_,
          {.from = table_.location(callee + '.' + exit),
           .resumes = table_.location(caller + '>' + callee)}};
}

Row Steps::lock(const std::string& location, Entry entry) const {
  const Row row = at(location, access::locks);
  return entry == Entry::reentrant ? row : row.when(locked == 0).set(locked, 1);
}

Row Steps::unlock(const std::string& location, Entry entry) const {
  const Row row = at(location, access::unlocks);
  return entry == Entry::reentrant ? row : row.set(locked, 0);
}

/// Writes the failure of a compare-and-set, and returns its success.
Row Steps::swap_ctl(const std::string& location, const Expr& tests, const Next& retry) const {
  at(location, access::fails_to_swap_ctl).spends(stale).realistic_if(!tests).go(retry);
  return at(location, access::swaps_ctl).when(tests);
}

Expr Steps::threads_at(const std::string& location) const {
  return table_.value_of(table_.location(location));
}

Next Steps::call_try_terminate(const std::string& caller) {
  return {caller, "try_terminate", ".load"};
}

Row Steps::enter(const Row& row, RunState target) {
  const Expr next = constant(target);
  return row.set(state, next).set(highest, choose(next > highest, next, highest));
}

Row Steps::leaves_queue(const Row& row) {
  return row.add(queued, -1).set(owed, choose(queued == 1, 0, owed));
}

/// Any queued task may be the next to leave, so no proof rests on the queue's order.
std::array<Row, 2> Steps::any_task_leaves(const Row& row) {
  return {leaves_queue(row.when(queued > unchecked)),
          leaves_queue(row.when(unchecked > 0).add(unchecked, -1))};
}

/// The step shows that no worker is missing, so no recheck or setter in progress is relied on.
Row Steps::width_suffices(const Row& row) {
  return row.set(fresh, 0).set(fresh_count, 0).set(growing, 0);
}

/// The thread loads ctl, and will find the count to be at least the size that it reads next. If the
/// count is below full width now, a setter must be going to lower that to the count before then.
Row Steps::finds_full_width(const Row& row) const {
  if (!follows_resizing(table_.variant())) return row;
  const Expr gap = full_width(table_.variant()) - count;
  return row.set(foreseen, choose(gap > foreseen, gap, foreseen));
}

/// A test of core, max or core_timeout. Their reads are not steps: if they may change, the test may
/// come out either way.
Expr Steps::seen(const Expr& test) { return test || resizable == 1; }

/// The step queues a task or may interrupt. Until the next that does, a worker can leave take()
/// with no task for a time-out that was due already, for an older interrupt, and for this one.
Row Steps::rouses_workers(const Row& row) {
  return row.set(overdue, 3 * roster).set(restless, 3 * roster);
}

/// A write of ctl can fail the compare-and-set of each thread that holds a copy. It can also leave
/// a worker that is on a timed wait with no reason to retire.
void Steps::renew_allowances() {
  const Expr holding_copy =
      table_.threads("holding_copy", {"*.swap*", "*.empty*", "*try_terminate.lock"});
  for (Step& step : table_.steps) {
    if (step.access == access::swaps_ctl || step.access == access::decrements_ctl ||
        step.access == access::stores_ctl) {
      step.effects.push_back({stale, holding_copy});
      step.effects.push_back({restless, 3 * roster});
    }
  }
}

}  // namespace poolproof::proofs
