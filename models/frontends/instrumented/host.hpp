// Makes a body a native program: the testkit's front end for instrumented code.
#pragma once

#include "frontends/testkit/front_end.hpp"

namespace poolproof::instrumented {

/// Call once, before any of the program's code has run.
void install_front_end(bool is_whole_program);

}  // namespace poolproof::instrumented
