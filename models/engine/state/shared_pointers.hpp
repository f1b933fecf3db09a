// The count in a std::shared_ptr orders its owners' accesses before the destruction of what they
// own, and the checker does not see that count. This tells when it may be the missing order.
#pragma once

#include "engine/state/heap.hpp"

namespace poolproof::checker::detail {

/// Whether some std::shared_ptr's last owner has gone, and its control block has not. That is so
/// while it destroys its object, and afterwards for as long as a std::weak_ptr to it lives.
bool has_expired_shared_pointer(const Heaps& heaps);

}  // namespace poolproof::checker::detail
