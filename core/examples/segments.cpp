// Pushes 300,000 records in segments. The queue is short and the producer waits for room, so only a
// few segments are in memory at once, however slow the receiver is.
#include <cstdlib>
#include <iostream>
#include <numeric>
#include <vector>

#include <poolproof/thread_pool.hpp>

namespace {

constexpr int record_count = 300'000;
constexpr int segment_size = 5'000;

std::vector<int> read_segment(int first) {
  std::vector<int> records(segment_size);
  std::iota(records.begin(), records.end(), first);
  return records;
}

/// Stands for a call to a remote service. It returns how many records that took.
int push(const std::vector<int>& records) {
  std::this_thread::sleep_for(std::chrono::milliseconds(2));
  return static_cast<int>(records.size());
}

}  // namespace

int main() {
  poolproof::ThreadPool pool({.core = 4, .queue_capacity = 4, .thread_name = "push"});

  std::vector<poolproof::Future<int>> receipts;
  for (int first = 0; first < record_count; first += segment_size) {
    receipts.push_back(pool.submit_for(poolproof::Timeout::forever(),
                                       [records = read_segment(first)] { return push(records); }));
  }

  int pushed = 0;
  for (auto& receipt : receipts) pushed += receipt.get();  // Throws what push() threw.
  std::cout << "Pushed " << pushed << " records in " << receipts.size() << " segments.\n";
  return pushed == record_count ? EXIT_SUCCESS : EXIT_FAILURE;
}
