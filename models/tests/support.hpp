// A scratch folder to run commands in, and a small trace.
#pragma once

#include <sys/wait.h>

#include <cstdlib>
#include <filesystem>
#include <string>
#include <string_view>

#include "pool/scenario/files.hpp"
#include "report/output.hpp"
#include "report/trace_file.hpp"

namespace poolproof::tests {

struct Ran {
  int status;
  std::string out;
  std::string err;
};

class Scratch {
 public:
  [[nodiscard]] std::string path(std::string_view name) const { return folder_ / name; }

  void write(std::string_view name, std::string_view text) const { write_file(path(name), text); }

  [[nodiscard]] std::string read(std::string_view name) const {
    return read_file(path(name), report::largest_trace_bytes);
  }

  /// Runs a shell script in the folder, with this build's programs on its path.
  [[nodiscard]] Ran run(const std::string& script) const {
    const auto self = std::filesystem::read_symlink("/proc/self/exe");
    setenv("PROGRAMS", (self.parent_path().parent_path() / "bin").c_str(), 1);
    setenv("SCRATCH", path(".").c_str(), 1);
    const std::string command =
        R"(cd "$SCRATCH" && PATH="$PROGRAMS:$PATH" && ()" + script + "\n) >.out 2>.err </dev/null";
    const int status = std::system(command.c_str());
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read(".out"), read(".err")};
  }

 private:
  ScratchFolder folder_;
};

/// Five steps, of which the first is setup and the third is uneventful and preempts.
inline report::TraceFile small_trace() {
  using checker::Phase;
  return {
      .name = "demo",
      .scenario = "[pool]\n",
      .variant = "tomcat",
      .trace =
          {.property = "no-stranding",
           .message = "`late` waits.",
           .preemptions = 1,
           .choices = {0, 2, -1},
           .events = {{"main", "makes the pool", "", 0, Phase::setup, true, false, {{"queue", ""}}},
                      {"客户", "reads ctl", "/src/pool.hpp", 12},
                      {"worker 1",
                       "locks",
                       "/src/pool.hpp",
                       30,
                       Phase::explored,
                       false,
                       true,
                       {},
                       "客户"},
                      {"worker 1", "times out", "/src/pool.hpp", 31},
                      {"客户",
                       "queues `late`",
                       "/src/queue.hpp",
                       7,
                       Phase::explored,
                       true,
                       false,
                       {{"queue", "late"}}}}},
      .sources = {{"queue.hpp:7", "if (size < capacity) push(task);"}}};
}

}  // namespace poolproof::tests
