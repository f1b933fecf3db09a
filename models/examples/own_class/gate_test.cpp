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
  poolproof::check::explore([] {
    Gate<Sync> gate;
    gate.open();
    gate.wait();
    gate.wait();  // A deadlock, if the first has closed it.
  });
}

template class Gate<>;  // The same code compiles for real threads.
