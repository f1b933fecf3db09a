// Sends a program's calls of other libraries through the runtime. Each goes to the real function
// outside a search. Inside one it goes to a model, or is refused.
//
// Invariant: inside a search, no call of the C library or of a foreign one is the real one, unless
// the table says that it is harmless or the user trusts its library.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "frontends/instrumented/modules.hpp"

namespace poolproof::instrumented {

/// Call once, before any of the program's code has run. `start` replaces __libc_start_main, unless
/// it is 0.
void rebind_imports(std::uint64_t start);

/// Lets the calls through whose library or function has one of these in its name, and no others.
void trust_only(std::span<const std::string> names);

bool is_trusted(std::string_view name, std::span<const std::string> names);

}  // namespace poolproof::instrumented
