// Named sums of locations, in which the lemmas and the theorems are stated.
#pragma once

#include "model/table.hpp"

namespace poolproof::proofs {

struct Groups {
  explicit Groups(const Table& table);

  Expr in_task;       ///< Workers that are running a task.
  Expr waiting;       ///< Workers in the queue's take().
  Expr workers;       ///< Worker threads that have not given up their count.
  Expr starting;      ///< Calls that have raised the count, and not yet launched or failed.
  Expr backing_out;   ///< Calls that have raised the count, and are about to lower it again.
  Expr carrying;      ///< Submissions that have their task in hand.
  Expr about_to_run;  ///< Workers that have a task in hand and have not started it.
  Expr submitting;    ///< Submissions in progress.

  Expr resizing;  ///< Calls of the setter of full width.
};

}  // namespace poolproof::proofs
