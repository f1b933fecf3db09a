// The order of users' threads in a block is left out of a shape, unless the program could tell it.
#include <list>
#include <map>
#include <memory>
#include <system_error>
#include <vector>

#include "alone.hpp"
#include "support.hpp"

namespace poolproof::checker::test {
namespace {

using UsersThread = BasicThread<Client::user>;

/// While the flags are false, a block of these holds only handles and zeros.
struct Slot {
  UsersThread thread;
  bool retired = false;
};
using Slots = std::vector<Slot>;
using Ending = std::function<void(Slots&)>;

void join_all(Slots& slots) {
  for (Slot& slot : slots) {
    if (slot.thread.joinable()) slot.thread.join();
  }
}

/// Whether a pass keeps to "symmetry", if three like threads are ended so and then joined.
bool stays_symmetric(const Ending& ending) {
  const auto body = [&] {
    Atomic<int> turns;
    Slots slots;
    while (slots.size() < 3) slots.push_back({UsersThread([&] { turns.fetch_add(1); })});
    turns.load();
    ending(slots);
    join_all(slots);
    model::await_rest();
  };
  const Found found = by_states({.main = body, .nameless = true, .nameless_users = true}, {});
  EXPECT_EQ(found.violated, Names{});
  return found.renamed;
}

TEST(Handles, StayAlikeIfAllAreJoinedOrMovedInOneSweep) {
  EXPECT_TRUE(stays_symmetric([](Slots&) {}));
  EXPECT_TRUE(stays_symmetric([](Slots& slots) { slots.reserve(100); }));
  EXPECT_TRUE(stays_symmetric([](Slots& slots) {
    for (; !slots.empty(); slots.erase(slots.begin())) slots.front().thread.join();
  }));
}

TEST(Handles, AreToldApartOnceOneIsSingledOut) {
  const std::map<std::string, Ending> endings{
      {"detach", [](Slots& slots) { slots[1].thread.detach(); }},
      {"id", [](Slots& slots) { slots[1].thread.get_id(); }},
      {"the last one's id",
       [](Slots& slots) {
         for (const int place : {0, 1}) slots[place].thread.join();
         slots[2].thread.get_id();
       }},
      {"work between joins, beside a flag",
       [](Slots& slots) {
         slots[1].retired = true;
         slots[1].thread.join();
         model::pause();
       }},
      {"move to the stack", [](Slots& slots) { UsersThread(std::move(slots[1].thread)).join(); }},
      {"move of the last to the stack",
       [](Slots& slots) {
         for (const int place : {0, 1}) slots[place].thread.join();
         UsersThread(std::move(slots[2].thread)).join();
       }},
      {"swap",
       [](Slots& slots) {
         UsersThread taken;
         taken.swap(slots[1].thread);
         taken.join();
       }},
      {"move to a list",
       [](Slots& slots) {
         std::list<UsersThread> late;
         late.push_back(std::move(slots[1].thread));
         late.front().join();
       }},
      {"moves to a block each", [](Slots& slots) {
         std::list<UsersThread> apart(3);
         for (auto next = slots.begin(); UsersThread & one : apart) one = std::move(next++->thread);
         for (UsersThread& one : apart) one.join();
       }}};
  for (const auto& [name, ending] : endings) EXPECT_FALSE(stays_symmetric(ending)) << name;
}

// Only the thread in the first place is refused, and so joins nobody.
TEST(Handles, AreToldApartByAThreadThatJoinsItself) {
  const auto body = [] {
    Atomic<int> turns;
    std::vector<UsersThread> threads(2);
    const Body join_the_first = [&] {
      model::await([&] { return turns.peek() == 1; });
      try {
        threads.front().join();
      } catch (const std::system_error&) {
        turns.store(2);
      }
    };
    threads[0] = UsersThread(std::cref(join_the_first));
    threads[1] = UsersThread([] {});
    turns.store(1);
    model::await_rest();
    for (UsersThread& thread : threads) thread.join();
  };
  EXPECT_FALSE(by_states({.main = body, .nameless = true, .nameless_users = true}, {}).renamed);
}

}  // namespace
}  // namespace poolproof::checker::test
