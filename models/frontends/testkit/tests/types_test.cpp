// The same code on real threads and under the checker.
#include <gmock/gmock.h>

#include <chrono>
#include <memory>
#include <string>

#include <poolproof/check.hpp>

namespace poolproof {
namespace {

using namespace std::chrono_literals;

template <class S>
void use_atomics() {
  typename S::template atomic<short> number{6};
  EXPECT_EQ(number++, 6);
  EXPECT_EQ(++number, 8);
  EXPECT_EQ(number--, 8);
  EXPECT_EQ(--number, 6);
  EXPECT_EQ(number -= 10, -4);
  EXPECT_EQ(number += 16, 12);
  EXPECT_EQ(number &= 6, 4);
  EXPECT_EQ(number |= 1, 5);
  EXPECT_EQ(number ^= 6, 3);
  short expected = 0;
  while (!number.compare_exchange_weak(expected, 9, std::memory_order_seq_cst)) continue;
  EXPECT_EQ(expected, 3);
  EXPECT_EQ(number.load(), 9);
}

template <class S>
void use_threads() {
  typename S::mutex mutex;
  typename S::recursive_mutex recursive;
  typename S::condition_variable changed;
  typename S::template guarded<std::string> text(mutex, 2, 'a');
  typename S::template plain<typename S::thread::id> writer;
  const auto append = [&](std::unique_ptr<char> letter) {
    writer.write() = S::this_thread::get_id();
    S::this_thread::yield();
    const std::scoped_lock both(mutex, recursive);
    *text += *letter;
    changed.notify_all();
  };
  typename S::thread other(append, std::make_unique<char>('b'));
  std::unique_lock lock(mutex);
  changed.wait(lock, [&] { return text->size() == 3; });
  EXPECT_EQ(*text, "aab");
  EXPECT_TRUE(writer.read() == other.get_id());
  other.join();
}

template <class S>
void use_time() {
  typename S::mutex mutex;
  typename S::condition_variable never;
  std::unique_lock lock(mutex);
  const auto deadline = S::clock::now() + 1us;
  while (never.wait_until(lock, deadline) != std::cv_status::timeout) continue;
  EXPECT_TRUE(S::clock::now() >= deadline);
  EXPECT_EQ(never.wait_until(lock, deadline), std::cv_status::timeout);
  EXPECT_FALSE(never.wait_for(lock, 1us, [] { return false; }));
  EXPECT_TRUE(never.wait_until(lock, deadline, [] { return true; }));
}

TEST(Types, AtomicsAgree) {
  use_atomics<RealSync>();
  check::explore(use_atomics<CheckedSync>);
}

TEST(Types, ThreadsAndLocksAgree) {
  use_threads<RealSync>();
  check::explore(use_threads<CheckedSync>, {.bound = std::nullopt});
}

TEST(Types, TimeOutsAgree) {
  use_time<RealSync>();
  check::explore(use_time<CheckedSync>);
}

TEST(Types, ASleepOrdersNothing) {
  const check::Result result = check::attempt([] {
    CheckedSync::atomic<int> done;
    CheckedSync::thread other([&] { done = 1; });
    CheckedSync::this_thread::sleep_for(1h);
    check::record(std::to_string(done));
    other.join();
  });
  EXPECT_THAT(result.outcomes, testing::ElementsAre("0", "1"));
}

}  // namespace
}  // namespace poolproof
