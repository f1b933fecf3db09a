#include "gate.hpp"

#include <poolproof/check.hpp>

using Sync = poolproof::CheckedSync;

TEST(Gate, LetsAWaiterThrough) {
  poolproof::check::explore([] {
    Gate<Sync> gate;
    Sync::thread opener([&] { gate.open(); });
    gate.wait();
    opener.join();
  });
}

TEST(Gate, StaysOpen) {
  Gate gate;  // On real threads.
  gate.open();
  gate.wait();
}
