// Whether a native program can still end. One that cannot, whatever time-outs fire, is deadlocked,
// though its threads may poll for ever.
#pragma once

#include <cstddef>
#include <cstdint>

#include "engine/machine/machine.hpp"

namespace poolproof::checker::detail {

enum class Prospect : std::uint8_t { can_end, doomed, unknown };

/// Searches on from the machine's state with no bound, and comes back to it. No program may count
/// on a spurious wake-up or an old store, so none is tried. Any violation is an end.
Prospect prospect_of(Machine& machine, std::size_t most_states = 200'000);

/// Gives each thread its turn, by a time-out if need be, until a state repeats. Returns how many
/// moves that cycle has, or 0 if the execution has ended or `most_moves` have been made.
std::size_t go_round_fairly(Machine& machine, std::size_t most_moves);

/// From a doomed state, goes into a cycle and records that as a deadlock.
void report_doom(Machine& machine);

}  // namespace poolproof::checker::detail
