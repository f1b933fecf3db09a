// Coroutines and links on their way to a pool, against a list of those that are queued. The pool
// has no thread, so nothing runs until the test runs it.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <cstddef>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <poolproof/coroutine.hpp>

#include "pick.hpp"

namespace poolproof::properties::trips {
namespace {

std::string ending_of(Future<void> future) {
  if (!future.is_ready()) return "pending";
  try {
    future.get();
    return "ran";
  } catch (const TaskDropped& dropped) {
    return describe(dropped.reason());
  } catch (const RejectedExecution&) {
    return "refused";
  }
}

Future<void> hop(ThreadPool& pool, std::shared_ptr<int> runs) {
  co_await pool.schedule();
  ++*runs;
}

struct Traveller {
  /// The first ending stands.
  void expect(const std::string& its_ending) {
    if (ending == "pending") ending = its_ending;
  }

  std::shared_ptr<int> runs = std::make_shared<int>();
  Future<void> future;
  std::string ending = "pending";
};

RC_GTEST_PROP(Trips, EachEndsOnceAsThePoolDecides, ()) {
  const int capacity = pick(1, 3);
  const auto policy = static_cast<Rejection>(pick(0, 3));
  ThreadPool pool({.queue_capacity = capacity, .rejection = policy, .thread_factory = [] {
                     return std::nullopt;
                   }});
  std::vector<Traveller> travellers(pick(0, 10));
  std::deque<Traveller*> queued;
  for (Traveller& next : travellers) {
    next.future = pick(0, 1) == 0 ? hop(pool, next.runs)
                                  : make_ready_future().then(pool, [runs = next.runs] { ++*runs; });
    if (std::ssize(queued) == capacity && policy == Rejection::discard_oldest) {
      queued.front()->expect(describe(DropReason::evicted));
      queued.pop_front();
    }
    if (std::ssize(queued) < capacity) {
      queued.push_back(&next);
    } else if (policy == Rejection::discard) {
      next.expect(describe(DropReason::discarded));
    } else {
      next.expect(policy == Rejection::abort ? "refused" : "ran");
    }
    if (pick(0, 4) == 0) {
      RC_ASSERT(next.future.cancel() == (next.ending == "pending"));
      next.expect(describe(DropReason::cancelled));
    }
  }

  std::vector<Task> tickets = pool.shutdown_now();
  RC_ASSERT(tickets.size() == queued.size());
  for (std::size_t place = 0; place < tickets.size(); ++place) {
    const bool is_run = pick(0, 1) == 0;
    if (is_run) tickets[place]();
    queued[place]->expect(is_run ? "ran" : describe(DropReason::abandoned));
  }
  tickets.clear();

  for (const Traveller& traveller : travellers) {
    RC_ASSERT(ending_of(traveller.future) == traveller.ending);
    RC_ASSERT(*traveller.runs == (traveller.ending == "ran" ? 1 : 0));
    RC_ASSERT(traveller.runs.use_count() == 1);
  }
}

}  // namespace
}  // namespace poolproof::properties::trips
