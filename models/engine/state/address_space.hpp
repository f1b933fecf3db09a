// The limit that `ulimit -v` sets. It counts memory that is reserved, though it is never touched.
#pragma once

#include <cstddef>

namespace poolproof::checker::detail {

/// How many more bytes this process may reserve.
std::size_t address_space_left();

/// The limit that a failed allocation has met, as a phrase for SearchResult::limit.
const char* limit_on_allocation();

}  // namespace poolproof::checker::detail
