// A search or a replay in the calling process.
#pragma once

#include <string_view>

#include <poolproof/check/search.hpp>

#include "frontends/testkit/schedule.hpp"
#include "support/jobs.hpp"

namespace poolproof::check::detail {

struct Request {
  const Body& body;
  Mode mode;
  const Options& options;
  const Identity& identity;
  const void* callers_frame;  ///< Nothing on the stack above this changes during the search.
};

Result search_here(const Request& request, WorkCounter& executions);
Result replay_here(const Request& request, const Schedule& schedule);

Result inconclusive(std::string_view cause);

}  // namespace poolproof::check::detail
