#include "bench/machine.hpp"

#include <filesystem>
#include <string>
#include <utility>

namespace poolproof::bench {

Condition::Condition(Machine machine, std::vector<pid_t> processes)
    : processes_(std::move(processes)) {
  sched_getaffinity(0, sizeof allowed_, &allowed_);
  if (machine == Machine::loaded) {
    spinners_.resize(2 * static_cast<std::size_t>(CPU_COUNT(&allowed_)));
    for (std::jthread& spinner : spinners_) {
      spinner = std::jthread([](const std::stop_token& stop) {
        while (!stop.stop_requested()) {
        }
      });
    }
  } else if (machine == Machine::one_cpu) {
    cpu_set_t present{};
    CPU_SET(sched_getcpu(), &present);
    keep_to(present);
  }
}

/// oneTBB's threads and the JVM's outlive a run, so each must be told. A new one inherits it.
void Condition::keep_to(const cpu_set_t& processors) const {
  for (const pid_t process : processes_) {
    const std::string threads = "/proc/" + std::to_string(process) + "/task";
    std::error_code has_ended;
    for (const auto& thread : std::filesystem::directory_iterator(threads, has_ended)) {
      sched_setaffinity(std::stoi(thread.path().filename()), sizeof processors, &processors);
    }
  }
}

}  // namespace poolproof::bench
