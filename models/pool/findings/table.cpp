#include "pool/findings/table.hpp"

#include <algorithm>
#include <array>

namespace poolproof::findings {
namespace {

constexpr auto table = std::to_array<Finding>({
    {.id = "shutdown-backout",
     .pool = "both",
     .effect = "An accepted task never runs, and the pool never terminates",
     .condition = "A pool with no thread yet, such as a new `Executors.newFixedThreadPool(n)`, and "
                  "submissions that race `shutdown`.",
     .workaround =
         "Let every submitter return before calling `shutdown`. Or give "
         "`awaitTermination` a limit and then call `shutdownNow`, which hands the task back."},
    {.id = "false-rejection",
     .pool = "Tomcat",
     .effect = "A task is dropped or run by its caller though the queue is unbounded",
     .condition =
         "A rejection handler that does not throw: discard, discard-oldest or caller-runs.",
     .workaround = "Keep a handler that throws, and apply the policy where "
                   "`RejectedExecutionException` is caught."},
    {.id = "force-no-worker",
     .pool = "Tomcat",
     .effect = "A task is queued with no thread at all",
     .condition = "Core 0, or core threads that time out.",
     .workaround = "Keep core at 1 or more, with no core time-out. That leaves the moment inside "
                   "`contextStopping`."},
    {.id = "force-after-shutdown",
     .pool = "Tomcat",
     .effect = "An accepted task is left in a terminated pool",
     .condition = "Any, with submissions that race `shutdown`.",
     .workaround = "Let every submitter return before calling `shutdown`, or drain `getQueue()` "
                   "once they have."},
    {.id = "run-twice",
     .pool = "Tomcat",
     .effect = "One task runs twice",
     .condition = "Caller-runs, and a task that itself throws `RejectedExecutionException`, as it "
                  "may if it submits to another executor.",
     .workaround = "Use `submit`, whose future keeps the exception, or catch it inside the task."},
    {.id = "throws-yet-runs",
     .pool = "both",
     .effect = "`execute` throws, and the task runs all the same",
     .condition = "Core 0, when the system refuses a thread.",
     .workaround = "Call `remove(task)` after such an error, and retry only if it returns true."},
    {.id = "evict-after-shutdown",
     .pool = "both",
     .effect = "The pool never terminates",
     .condition = "`DiscardOldestPolicy`, with submissions that race `shutdown`.",
     .workaround = "Call `shutdown` again once the submitters have returned, or use a handler that "
                   "evicts with `remove`."},
    {.id = "submitted-drift",
     .pool = "Tomcat",
     .effect = "The submitted count goes wrong for good, and with it the pool's growth",
     .condition = "`remove`, `purge`, a handler that does not throw, a hook or a thread factory "
                  "that does, or a shutdown. No race is needed.",
     .workaround = "Cancel a future and leave it in the queue, in place of `remove` and `purge`. "
                   "Keep the default handler, and let no hook throw."},
    {.id = "renewal-race",
     .pool = "Tomcat",
     .effect = "The core size becomes 0 for good",
     .condition = "Two calls of `contextStopping` that overlap.",
     .workaround = "Make the calls under one lock, or set the core size again afterwards."},
    {.id = "setter-race",
     .pool = "both",
     .effect = "Core ends above max, and more than max tasks run at once",
     .condition = "`setCorePoolSize` and `setMaximumPoolSize`, called from two threads.",
     .workaround = "Call the setters under one lock."},
    {.id = "stranded-after-fix",
     .pool = "Tomcat",
     .effect = "A task waits behind a busy worker though the pool could grow",
     .condition = "Core below max, or core threads that time out.",
     .workaround =
         "Make core equal to max (`minSpareThreads` and `maxThreads`), with no core time-out."},
    {.id = "raise-max",
     .pool = "Tomcat",
     .effect = "Raising max starts no thread for queued tasks",
     .condition = "`setMaximumPoolSize` raises max while tasks are queued.",
     .workaround =
         "Raise core as well, which does start threads for queued tasks, and then lower it again."},
    {.id = "raise-core",
     .pool = "JDK",
     .effect = "A task waits though core has just been raised",
     .condition = "`setCorePoolSize` raises core during a submission.",
     .workaround = "Call `prestartAllCoreThreads` after raising core."},
    {.id = "below-core-stall",
     .pool = "JDK",
     .effect = "A task waits behind a busy worker though the pool is below core",
     .condition = "`allowCoreThreadTimeOut(true)`, with core at 2 or more.",
     .workaround = "Do not let core threads time out."},
    {.id = "two-core-raises",
     .pool = "JDK",
     .effect = "Two calls that raise core start too few threads",
     .condition = "`setCorePoolSize`, called from two threads while tasks are queued.",
     .workaround = "Call the setters under one lock."},
    {.id = "renewal-spin",
     .pool = "Tomcat",
     .effect = "Idle threads spin",
     .condition = "A keep-alive of 0, and a call of `contextStopping`.",
     .workaround = "Use a keep-alive of at least a millisecond."},
    {.id = "shrink-vs-submit",
     .pool = "both",
     .effect = "A task is refused though the pool was never full",
     .condition = "A hand-off or a full queue, while max is being lowered.",
     .workaround = "Retry a refusal that comes while the pool is being resized."},
    {.id = "bug-65454",
     .pool = "Tomcat, fixed",
     .effect = "As `stranded-after-fix`, with a wider window",
     .condition = "Tomcat before 8.5.70, 9.0.52 or 10.0.10, with core below max.",
     .workaround = "Upgrade."},
});

}  // namespace

std::span<const Finding> all() { return table; }

const Finding* find(std::string_view id) {
  const auto* const found = std::ranges::find(table, id, &Finding::id);
  return found == table.end() ? nullptr : found;
}

}  // namespace poolproof::findings
