// A helper that is compiled without <poolproof/check.hpp>.
#include <gtest/gtest.h>

namespace poolproof {

void expect_two_elsewhere(int number) { EXPECT_EQ(number, 2); }

}  // namespace poolproof
