// What the benchmark asks of each pool, and what it gets back.
#pragma once

#include <unistd.h>

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace poolproof::bench {

/// JdkPeer.java knows these by their numbers.
enum class Kind : std::uint8_t {
  throughput,  ///< Gives tasks a second.
  latency,     ///< Gives the nanoseconds from each submission to its task's start.
  round_trip,  ///< Gives submit-and-get round trips a second.
  memory,      ///< Gives bytes per queued task.
  nested,      ///< Gives tasks a second, of a tree in which each task submits its two children.
};

struct Workload {
  Kind kind = Kind::throughput;
  int producers = 1;
  int workers = 1;
  std::int64_t tasks = 0;
  std::int64_t microseconds = 0;  ///< How long each task of a throughput workload spins.
};

using Samples = std::vector<double>;

/// A pool under test. Each call makes a new pool of a fixed size, with an unbounded queue.
struct Peer {
  std::string name;
  std::function<Samples(const Workload&)> measure;
  pid_t process = getpid();  ///< The one that has its threads.
};

Samples measure_poolproof(const Workload& workload);
Samples measure_asio(const Workload& workload);
Samples measure_tbb(const Workload& workload);
Samples measure_taskflow(const Workload& workload);  ///< Only with POOLPROOF_TASKFLOW.

// These are asked of this project's pool alone.

/// The processor time, in microseconds, that eight idle workers use in half a second.
double idle_processor_time();

/// What the process gained while a pool started and retired threads, one after another.
struct Growth {
  std::int64_t retirements = 0;
  double resident_bytes = 0;
  std::int64_t mappings = 0;  ///< A thread that nobody joins keeps its stack mapped.
  std::int64_t threads = 0;
};

Growth growth_over(std::int64_t retirements, const std::function<bool()>& stop_early);

}  // namespace poolproof::bench
