// One execution of a body, told at the user's own source lines.
#pragma once

#include <string>

#include <poolproof/check/search.hpp>

namespace poolproof::check::detail {

/// Replays the choices and returns the trace as text. Throws checker::Diverged.
std::string tell(checker::Program program, const checker::Choices& choices,
                 const std::string& property);

}  // namespace poolproof::check::detail
