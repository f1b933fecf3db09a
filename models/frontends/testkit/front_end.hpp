// How a body becomes a program for the engine. The checked types need nothing done, and
// poolproof::instrumented puts its own front end here when it is loaded.
#pragma once

#include <functional>
#include <string_view>

#include "frontends/testkit/search.hpp"

namespace poolproof::check::detail {

/// An outcome that starts with this is a sentence on what the verdict does not cover.
inline constexpr char caveat_mark = '!';

/// The outcome of an execution in which the body returned, or the program exited.
inline constexpr std::string_view body_returned = "returned";

using ProgramSearch = std::function<Result(const checker::Program&)>;

/// Makes the request's body a program, and calls `search` with it. Throws what `search` does.
/// `in_place` says that a debugger may be watching, and that the process will go on afterwards.
inline Result (*front_end)(const Request& request, bool in_place, const ProgramSearch& search);

/// Searches a whole program, with the options that the environment gives, and prints the report.
/// Returns the exit status.
int run_program(const Body& body);

}  // namespace poolproof::check::detail
