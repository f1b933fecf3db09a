// The names of the properties. docs/properties.md defines each.
#pragma once

#include <array>
#include <string_view>

namespace poolproof::scenario::property {

inline constexpr std::string_view at_most_once = "at-most-once";
inline constexpr std::string_view no_lost_task = "no-lost-task";
inline constexpr std::string_view worker_count = "worker-count";
inline constexpr std::string_view run_state = "run-state";
inline constexpr std::string_view no_stranding = "no-stranding";
inline constexpr std::string_view replacement_worker = "replacement-worker";
inline constexpr std::string_view core_floor = "core-floor";
inline constexpr std::string_view size_limits = "size-limits";
inline constexpr std::string_view termination = "termination";
inline constexpr std::string_view interrupts = "interrupts";
inline constexpr std::string_view submitted_count = "submitted-count";
inline constexpr std::string_view no_false_rejection = "no-false-rejection";
inline constexpr std::string_view futures_resolve = "futures-resolve";
inline constexpr std::string_view queue_order = "queue-order";
inline constexpr std::string_view no_early_return = "no-early-return";
inline constexpr std::string_view assertion = "assertion";
inline constexpr std::string_view data_race = "data-race";
inline constexpr std::string_view deadlock = "deadlock";

/// Every property, in the order that reports list them.
inline constexpr std::array all{
    at_most_once,    no_lost_task, worker_count,    run_state,  no_stranding,    replacement_worker,
    core_floor,      size_limits,  termination,     interrupts, submitted_count, no_false_rejection,
    futures_resolve, queue_order,  no_early_return, assertion,  data_race,       deadlock};

}  // namespace poolproof::scenario::property
