// Relacy's headers, unpatched. Only this folder includes them.
//
// They define an inline operator new, and the engine defines another. A container that was
// instantiated here could take Relacy's with it into the rest of the program, so nothing in this
// folder may use operator new, except Relacy itself for its own slabs.
#pragma once

// A fortified longjmp refuses to change stacks. This header comes first in its unit.
#undef _FORTIFY_SOURCE

// Not relacy.hpp, which makes macros of `new`, `delete` and `assert`.
// clang-format off
#include <relacy/base.hpp>
#include <relacy/context.hpp>
#include <relacy/context_base_impl.hpp>
#include <relacy/atomic.hpp>
#include <relacy/var.hpp>
#include <relacy/test_suite.hpp>
#include <relacy/stdlib/mutex.hpp>
#include <relacy/stdlib/condition_variable.hpp>
#include <relacy/stdlib/event.hpp>
// clang-format on

#include "stock/session.hpp"

namespace poolproof::stock {

inline const rl::debug_info nowhere;

inline Execution& execution() { return Session::current().execution; }

/// Relacy's point for switching threads, at the start of an operation.
void begin_step(Where where);

/// Ends the search, incomplete.
[[noreturn]] void hit_limit(std::string_view limit);

}  // namespace poolproof::stock
