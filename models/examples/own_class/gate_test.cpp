#include "gate.hpp"

#include <thread>

#include <poolproof/check.hpp>

TEST(Gate, LetsAWaiterThrough) {
  poolproof::check::explore([] {
    Gate gate;
    std::thread opener([&] { gate.open(); });
    gate.wait();
    opener.join();
  });
}

TEST(Gate, StaysOpen) {
  poolproof::check::explore([] {
    Gate gate;
    gate.open();
    gate.wait();
    gate.wait();  // A deadlock, if the first has closed it.
  });
}
