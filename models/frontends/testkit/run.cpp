// Keeps a search apart from the test that asks for it.
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cstdlib>
#include <stdexcept>

#include <poolproof/check/search.hpp>

#include "frontends/testkit/schedule.hpp"
#include "frontends/testkit/search.hpp"
#include "support/jobs.hpp"
#include "support/symbols.hpp"

namespace poolproof::check {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Result, verdict, report, property, replay, outcomes)

namespace {

// MessagePack, because a report may quote a user's bytes that are not UTF-8.
std::string pack(const Result& result) {
  std::string bytes;
  nlohmann::json::to_msgpack(result, bytes);
  return bytes;
}

Result search_in_child(const detail::Request& request) {
  static_variables();  // Read once, and not in every child.
  JobEnd end;
  run_jobs({.count = 1,
            .run = [&](auto, auto&) { return pack(detail::search_here(request)); },
            .on_end = [&](auto, const JobEnd& how) { end = how; },
            .grace_seconds = std::clamp(request.options.time_limit.count(), 1.0, 10.0)},
           Budget(request.options.time_limit.count()));
  if (end.output) return nlohmann::json::from_msgpack(*end.output).get<Result>();
  return detail::inconclusive(
      "The search " + end.failure +
      ". A body must not exit, loop with no checked operation, or use real threads and locks.");
}

}  // namespace

[[gnu::noinline]] Result run(const Body& body, Mode mode, const Options& options,
                             const Identity& identity) {
  if (detail::searching()) throw std::logic_error("a search cannot start another");
  const detail::Request request{body, mode, options, identity, __builtin_frame_address(0)};
  const char* const word = std::getenv("POOLPROOF_REPLAY");
  if (word == nullptr || *word == '\0') return search_in_child(request);
  const std::optional<detail::Schedule> schedule = detail::from_word(word);
  if (!schedule) return detail::inconclusive("POOLPROOF_REPLAY is not as a failed search gave it.");
  return schedule->search == identity.name ? detail::replay_here(request, *schedule)
                                           : search_in_child(request);
}

}  // namespace poolproof::check
