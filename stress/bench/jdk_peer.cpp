// The JDK's pool, in one JVM that answers a line for each workload. See JdkPeer.java.
#include <fmt/core.h>

#include <filesystem>
#include <iterator>
#include <memory>
#include <sstream>

#include "bench/workload.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace poolproof::bench {

std::function<Samples(const Workload&)> start_jdk() {
  const auto prefix = std::filesystem::canonical("/proc/self/exe").parent_path().parent_path();
  // A heap that never has to grow or be paged in.
  const std::vector<std::string> command{"java", "-Xms1g", "-XX:+AlwaysPreTouch",
                                         prefix / "share/poolproof/JdkPeer.java"};
  const auto java = std::make_shared<Process>(
      command, "the jdk peer needs a JDK's java on the PATH; or choose peers with --peer");

  return [java](const Workload& workload) {
    java->write_line(fmt::format("{} {} {} {}", static_cast<int>(workload.kind), workload.producers,
                                 workload.workers, workload.tasks));
    std::istringstream words(java->read_line().value_or(""));
    Samples samples(std::istream_iterator<double>(words), {});
    if (samples.empty()) throw BadInput("java gave no figure; the jdk peer needs JDK 17 or later");
    return samples;
  };
}

}  // namespace poolproof::bench
