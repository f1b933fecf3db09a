// The conditions under which the pools are compared.
#pragma once

#include <sched.h>

#include <array>
#include <cstdint>
#include <string_view>
#include <thread>
#include <vector>

namespace poolproof::bench {

enum class Machine : std::uint8_t {
  idle,     ///< As it is found.
  loaded,   ///< Two threads spin for each processor.
  one_cpu,  ///< Every thread is kept to one processor.
};

inline constexpr std::array<std::string_view, 3> machine_names{"idle", "loaded", "one-cpu"};

/// Puts these processes, with all their threads, under the condition for as long as it lives.
class Condition {
 public:
  Condition(Machine machine, std::vector<pid_t> processes);
  Condition(const Condition&) = delete;
  Condition& operator=(const Condition&) = delete;
  ~Condition() { keep_to(allowed_); }

 private:
  void keep_to(const cpu_set_t& processors) const;

  std::vector<pid_t> processes_;
  cpu_set_t allowed_{};
  std::vector<std::jthread> spinners_;
};

}  // namespace poolproof::bench
