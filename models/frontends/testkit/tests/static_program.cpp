// A program that is linked with its own copy of the C++ runtime. It exits with 0 if a search that
// throws, catches and meets a local static gives the right verdicts.
#include <iostream>
#include <stdexcept>
#include <string>

#include <poolproof/check/search.hpp>
#include <poolproof/checker/data.hpp>
#include <poolproof/checker/sync.hpp>

namespace {

namespace check = poolproof::check;
namespace checker = poolproof::checker;

const std::string& cause() {
  static const std::string text(100, 'x');
  return text;
}

void lose_an_update() {
  checker::Atomic<int> count;
  const auto add = [&] {
    try {
      throw std::runtime_error(cause());
    } catch (const std::runtime_error&) {
      count.store(count.load() + 1);
    }
  };
  checker::Thread other(add);
  add();
  other.join();
  check::require(count.load() == 2);
}

}  // namespace

int main() {
  cause();
  const check::Result short_of_it = check::run(lose_an_update, check::Mode::explore, {.bound = 0});
  const check::Result found = check::run(lose_an_update, check::Mode::explore);
  std::cout << short_of_it.report << found.report;
  return short_of_it.passed() && found.property == "assertion" ? 0 : 1;
}
