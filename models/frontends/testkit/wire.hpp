// A result as bytes, from the process that searched to the one that asked. MessagePack, because a
// report may quote a user's bytes that are not UTF-8.
#pragma once

#include <nlohmann/json.hpp>

#include <string>
#include <string_view>

#include <poolproof/check/search.hpp>

namespace poolproof::checker {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Event, thread, text, file, line, phase, eventful, preempts,
                                   state, preempted, repeats)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Trace, property, message, preemptions, choices, events)
}  // namespace poolproof::checker

namespace poolproof::check {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(OrderNeed, file, line, operation, order, enough, failing,
                                   undecided)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Result, verdict, report, property, replay, outcomes, cause,
                                   caveats, executions, states, trace, memory_model, orders)

namespace detail {

inline std::string pack(const Result& result) {
  std::string bytes;
  nlohmann::json::to_msgpack(result, bytes);
  return bytes;
}

inline Result unpack(std::string_view bytes) {
  return nlohmann::json::from_msgpack(bytes).get<Result>();
}

}  // namespace detail
}  // namespace poolproof::check
