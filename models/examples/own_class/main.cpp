#include <thread>

#include "gate.hpp"

int main() {
  Gate gate;
  std::thread opener([&] { gate.open(); });
  gate.wait();
  opener.join();
}
