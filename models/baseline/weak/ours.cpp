// The lock-free structures on our search, on one core.
#include <poolproof/checker/runtime.hpp>
#include <poolproof/checker/search.hpp>

#include "side.hpp"

namespace poolproof::baseline {
namespace {

struct Ours {
  struct Atomic : checker::Atomic<int> {
    int add(int amount, std::memory_order order) { return fetch_add(amount, order); }
    bool compare(int& expected, int value, std::memory_order order) {
      return compare_exchange_strong(expected, value, order, relaxed);
    }
  };

  struct Plain : checker::Plain<int> {
    [[nodiscard]] int get() const { return read(); }
    void set(int value) { write() = value; }
  };

  static void fence(std::memory_order order) {
    if (order != relaxed) checker::fence(order);
  }
  static void yield() {}
  static void require(bool holds) {
    if (!holds) checker::model::violate("assertion", "It is false.");
  }

  template <class Structure>
  static Finding search(std::optional<int> bound) {
    const auto body = [] {
      Structure structure;
      std::array<checker::Thread, Structure::threads> threads;
      for (int each = 0; each < Structure::threads; ++each) {
        threads[each] = checker::Thread([&structure, each] { structure.run(each); });
      }
      for (checker::Thread& thread : threads) thread.join();
      structure.finish();
    };
    const checker::SearchResult result =
        checker::explore({body}, {.bound = bound, .stop_at_first = true});
    const bool is_exact = result.complete && !result.forgot_stores && !result.rationed_stores;
    const char* const passed = is_exact ? "holds" : "inconclusive";
    return {result.violations.empty() ? passed : "violated", result.executions};
  }
};

}  // namespace
}  // namespace poolproof::baseline

int main(int argc, char** argv) {
  poolproof::baseline::run_side<poolproof::baseline::Ours>({argv, argv + argc});
}
