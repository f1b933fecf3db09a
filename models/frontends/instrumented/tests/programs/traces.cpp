// Traces speak of the user's variables and lines, and of no library's.
#include <atomic>
#include <cstdio>
#include <memory>
#include <mutex>
#include <vector>

#include "cases.h"

struct Account {
  std::mutex mutex;
  int balance = 0;

  void deposit() {
    const std::lock_guard lock(mutex);  // @lock
    balance = 1;                        // @deposit
  }
};

// expect: violated data-race
// shows: locks account->mutex +{lock}
// shows: main reads `account->balance` at {peek}, and thread 1 writes it at {deposit}
CASE(member) {
  const auto account = std::make_shared<Account>();
  std::thread other([account] { account->deposit(); });
  std::printf("%d left\n", account->balance);  // @peek
  other.join();
}

// expect: violated data-race
// shows: thread 1 writes `log` at {push}, and main reads it at {empty}
// hides: _M_|stl_|__
CASE(container) {
  std::vector<int> log;
  std::thread other([&] { log.push_back(1); });  // @push
  static_cast<void>(log.empty());                // @empty
  other.join();
}

// expect: violated data-race
// shows: `grid\[1\]\[2\].balance`
CASE(element_of_a_static) {
  static Account grid[2][3];
  twice([] { ++grid[1][2].balance; });
}

thread_local int own = 0;

// expect: violated data-race
// shows: thread 1 writes `own` at {through}, and main writes it at {own}
CASE(thread_local_variable) {
  std::thread other([mains = &own] { *mains = 1; });  // @through
  own = 2;                                            // @own
  other.join();
}

// expect: violated data-race
// shows: thread 1 writes `slots\[2\]` at {late}, after main freed it at {free}
CASE(freed_block) {
  int* const slots = new int[4];
  std::atomic<bool> freed = false;
  std::thread other([&] {
    freed.wait(false);
    slots[2] = 1;  // @late
  });
  delete[] slots;  // @free
  freed = true;
  freed.notify_one();
  other.join();
}

// expect: violated deadlock
// shows: main waits for accounts\[1\].mutex.*\({second}\)
// shows: thread 1 waits for accounts\[0\].mutex.*\({second}\)
CASE(lock_order) {
  Account accounts[2];
  const auto transfer = [&](int from) {
    const std::lock_guard first(accounts[from].mutex);
    const std::lock_guard second(accounts[1 - from].mutex);  // @second
  };
  std::thread other(transfer, 1);
  transfer(0);
  other.join();
}
