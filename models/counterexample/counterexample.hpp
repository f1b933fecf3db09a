// A trace as text, with one column for each thread.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <poolproof/checker/trace.hpp>

namespace poolproof::report {

/// The checker runs at most 32.
inline constexpr std::size_t most_trace_threads = 64;

/// "executor.hpp:120", or nothing.
std::string place_of(const checker::Event& event);

enum class Steps : std::uint8_t { eventful, all };

/// One column for each thread, ending in the property and the state that breaks it.
std::string counterexample(const checker::Trace& trace, Steps steps, std::size_t width);

/// A counterexample's last lines: the property and its sentence.
std::string conclusion(const checker::Trace& trace, std::size_t width);

/// The indices of the events that Steps::eventful shows: the eventful ones after setup, and
/// whatever else preempts, reads beside a racing write, makes up a livelock or ends the trace.
std::vector<std::size_t> eventful_steps(const checker::Trace& trace);

}  // namespace poolproof::report
