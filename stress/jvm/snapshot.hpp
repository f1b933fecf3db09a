// All that is compared at a rest. Both sides write it as one line of four parts:
//
//     RUNNING; ran unrun; done refused none; 1 1 0 0 1 1 1 1 2 60 0 0
//
// These are the run state, each task's fate, each step's result, and the figures.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "pool/play/ledger.hpp"
#include "pool/play/plan.hpp"

namespace poolproof::jvm {

inline constexpr std::array<std::string_view, 12> figure_names{
    "pool_size", "active", "queued", "completed",  "largest",      "task_count",
    "submitted", "core",   "max",    "keep_alive", "core_timeout", "terminated hooks"};

using Figures = std::array<std::int64_t, figure_names.size()>;

std::string snapshot_of(RunState state, const scenario::Ledger& ledger, const Figures& figures);

/// A script comes to rest when the pool is made, after each step of its setup, once the holds are
/// released, and after a last shutdown.
inline std::size_t rest_count(const scenario::Plan& plan) { return plan.setup.steps.size() + 3; }

/// What leads to that rest: "execute a", say.
std::string cause_of_rest(const scenario::Plan& plan, std::size_t rest);

/// From a snapshot's first three parts to the form of describe_outcome().
std::string with_task_names(const scenario::Plan& plan, const std::string& outcome);

/// A table of two snapshots, in which the rows that differ are marked.
std::string side_by_side(const scenario::Plan& plan, const std::string& upstream,
                         const std::string& ours);

}  // namespace poolproof::jvm
