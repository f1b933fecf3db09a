// One execution of a body, told at the user's own source lines.
#pragma once

#include <string>

#include <poolproof/check/search.hpp>

namespace poolproof::check::detail {

struct Story {
  checker::Trace trace;  ///< With the user's names and lines, and a message of one line.
  std::string text;      ///< The same as a table, and then the rest of the message.
};

/// Replays the choices. Throws checker::Diverged.
Story tell(checker::Program program, const checker::Choices& choices, const std::string& property);

/// Replays choices that go many times round a loop, and says what keeps its states apart, as a
/// clause with no full stop: "`spins` grows in the loop at x.cpp:12".
std::string growing_variable(const checker::Program& program, const checker::Choices& choices);

/// "x.cpp:12" for the innermost of the user's frames on the calling stack, or nothing.
std::string users_line();

}  // namespace poolproof::check::detail
