// The same kind of test on the checked types, which need no instrumentation.
#include <poolproof/check.hpp>

using Sync = poolproof::CheckedSync;

TEST(Counter, CountsEveryIncrement) {
  poolproof::check::explore([] {
    Sync::atomic<int> count;
    Sync::thread other([&] { ++count; });
    ++count;
    other.join();
    EXPECT_EQ(count.load(), 2);
  });
}
