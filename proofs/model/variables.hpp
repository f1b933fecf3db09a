// The model's variables. Beside them it has one counter for each location.
#pragma once

#include <array>
#include <cstddef>

#include "model/expr.hpp"

namespace poolproof::proofs::var {

// Parameters. They are symbolic, and no step writes them.
inline constexpr Variable core{0, "core", "The core size, at first."};
inline constexpr Variable max{1, "max", "The maximum size, at first."};
inline constexpr Variable capacity{2, "capacity", "The queue's capacity. 0 is a direct hand-off."};
inline constexpr Variable core_timeout{3, "core_timeout", "1 if core threads may time out."};
inline constexpr Variable resizable{
    4, "resizable", "1 if core, max and core_timeout may change. A read then finds any value."};

// The pool's own state. Everything from here on starts at 0.
inline constexpr Variable state{5, "state", "The run state in ctl."};
inline constexpr Variable count{6, "count", "The worker count in ctl."};
inline constexpr Variable roster{7, "roster", "The size of the worker set."};
inline constexpr Variable queued{8, "queued", "Tasks in the queue."};
inline constexpr Variable handed{9, "handed", "Tasks in a direct hand-off, not yet picked up."};
inline constexpr Variable submitted{10, "submitted", "Tomcat's submitted count."};
inline constexpr Variable locked{11, "locked", "1 while the main lock is held."};
inline constexpr Variable resized{12, "resized", "How far the setters have moved full width."};

// Summaries of what threads know.
inline constexpr Variable unchecked{13, "unchecked",
                                    "Queued tasks whose submitters have yet to recheck the state."};
inline constexpr Variable woken{14, "woken", "Workers in take() that are sure to be interrupted."};
inline constexpr Variable uncounted{15, "uncounted",
                                    "Tasks drained or purged, and still in the submitted count."};
inline constexpr Variable fresh{
    16, "fresh", "Rechecks that have read the count since the width was last found sufficient."};
inline constexpr Variable fresh_count{17, "fresh_count", "The highest count that those have read."};
inline constexpr Variable growing{
    18, "growing", "Workers that the setters who raised full width have yet to add."};
inline constexpr Variable foreseen{
    19, "foreseen", "How far full width has yet to fall, to a value that some thread will read."};

// History, for the theorems.
inline constexpr Variable offered{20, "offered", "Tasks given to the pool."};
inline constexpr Variable started{21, "started", "Starts of tasks, by workers or by callers."};
inline constexpr Variable refused{22, "refused",
                                  "Submissions that threw, other than from the task."};
inline constexpr Variable dropped{23, "dropped",
                                  "Tasks discarded, removed, handed back, cancelled or skipped."};
inline constexpr Variable highest{24, "highest", "The highest run state so far."};
inline constexpr Variable hooks{25, "hooks", "Calls of the terminated hook."};
inline constexpr Variable owed{
    26, "owed", "The count before the latest retirement, if the queue has not been empty since."};
inline constexpr Variable failed{27, "failed", "1 once a thread creation has failed."};
inline constexpr Variable rethrown{28, "rethrown",
                                   "1 once a task run by its caller has thrown RejectedExecution."};

// Allowances: how often a loop may yet be repeated, until something happens that is a cause for
// more. Only the ranking relies on them, and conformance checks that the code keeps within them.
inline constexpr Variable stale{29, "stale", "Compare-and-sets that may fail before ctl changes."};
inline constexpr Variable overdue{
    30, "overdue", "Times that a worker may leave take() with no task, though one is queued."};
inline constexpr Variable restless{
    31, "restless", "Times that a worker may come back from take() with no task, and stay."};
inline constexpr Variable idle_rounds{32, "idle_rounds",
                                      "Times that discard-oldest may find nothing, and try again."};

/// In the order of their slots.
inline constexpr std::array all{
    core,     max,       capacity, core_timeout, resizable,  state,    count,
    roster,   queued,    handed,   submitted,    locked,     resized,  unchecked,
    woken,    uncounted, fresh,    fresh_count,  growing,    foreseen, offered,
    started,  refused,   dropped,  highest,      hooks,      owed,     failed,
    rethrown, stale,     overdue,  restless,     idle_rounds};

inline constexpr Slot parameters = state.slot;

constexpr bool is_allowance(std::size_t slot) { return slot >= stale.slot && slot < all.size(); }

}  // namespace poolproof::proofs::var
