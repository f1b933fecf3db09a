// Shuts down with a deadline: accepted tasks get some time to finish, then those that are running
// are asked to stop and those still queued come back.
#include <chrono>
#include <cstdlib>
#include <iostream>
#include <stop_token>
#include <vector>

#include <poolproof/thread_pool.hpp>

namespace {

/// Returns the tasks that never started.
std::vector<poolproof::Task> shut_down(poolproof::ThreadPool& pool, poolproof::Timeout grace) {
  pool.shutdown();
  if (pool.await_termination(grace)) return {};
  std::vector<poolproof::Task> unrun = pool.shutdown_now();
  pool.await_termination();
  return unrun;
}

void poll_until_stopped(const std::stop_token& stop) {
  while (!stop.stop_requested()) std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

}  // namespace

int main() {
  poolproof::ThreadPool pool(poolproof::Options::fixed(2));
  for (std::uint32_t job = 1; job <= 5; ++job) pool.execute(poll_until_stopped, {.tag = job});

  const auto unrun = shut_down(pool, std::chrono::milliseconds(50));
  for (const poolproof::Task& task : unrun) std::cout << "Job " << task.tag() << " never ran.\n";
  std::cout << pool.run_state() << ": " << pool.stats() << '\n';
  return unrun.size() == 3 && pool.completed_task_count() == 2 ? EXIT_SUCCESS : EXIT_FAILURE;
}
