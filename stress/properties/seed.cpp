// The properties are seeded and quick, unless RC_PARAMS says otherwise.
#include <cstdlib>

namespace {

[[maybe_unused]] const int seeded = setenv("RC_PARAMS", "seed=1 max_success=50 max_size=60", 0);

}  // namespace
