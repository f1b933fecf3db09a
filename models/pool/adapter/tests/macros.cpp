// The checker's headers must compile where min and max are macros.
#include <cstddef>

#define min(a, b) min_is_a_macro
#define max(a, b) max_is_a_macro

#include <poolproof/check_pool.hpp>
