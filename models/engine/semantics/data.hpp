// What a program does to its objects between steps: it accesses their data, and destroys them.
#pragma once

#include "engine/semantics/meaning.hpp"

namespace poolproof::checker::detail {

void create_data(Context& context, const Cell& cell);
void access_data(Context& context, const Cell& cell, Action action, Where where);
void access_guarded_data(Context& context, const Cell& cell, Where where);

/// Ends the life of any checked object.
void destroy_object(Context& context, Cell& cell, Lifetime lifetime);

}  // namespace poolproof::checker::detail
