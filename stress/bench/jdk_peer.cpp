// The JDK's pool, in one JVM that answers a line for each workload. See JdkPeer.java.
#include <fmt/core.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <filesystem>
#include <iterator>
#include <memory>
#include <sstream>
#include <system_error>

#include "bench/workload.hpp"
#include "scenario/text.hpp"

namespace poolproof::bench {
namespace {

class Jvm {
 public:
  Jvm() {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
      throw std::system_error(errno, std::generic_category(), "socketpair");
    }
    socket_ = ends[0];
    const int error = spawn(ends[1]);
    close(ends[1]);
    if (error != 0) {
      close(socket_);
      throw scenario::BadInput(
          "the jdk peer needs a JDK's java on the PATH; or choose with --peer");
    }
  }
  Jvm(const Jvm&) = delete;
  Jvm& operator=(const Jvm&) = delete;
  ~Jvm() {
    close(socket_);  // It ends with its input.
    waitpid(process_, nullptr, 0);
  }

  [[nodiscard]] Samples measure(const Workload& workload) const {
    const std::string request = fmt::format("{} {} {} {}\n", static_cast<int>(workload.kind),
                                            workload.producers, workload.workers, workload.tasks);
    send(socket_, request.data(), request.size(), MSG_NOSIGNAL);  // A failure shows below.
    std::string line;
    for (std::array<char, 4096> buffer{}; !line.ends_with('\n');) {
      const ssize_t size = read(socket_, buffer.data(), buffer.size());
      if (size <= 0) throw scenario::BadInput("java gave no answer; the jdk peer needs JDK 17");
      line.append(buffer.data(), static_cast<std::size_t>(size));
    }
    std::istringstream words(line);
    Samples samples(std::istream_iterator<double>(words), {});
    if (samples.empty()) throw scenario::BadInput("java gave no figure, but: " + line);
    return samples;
  }

 private:
  int spawn(int channel) {
    const auto prefix = std::filesystem::canonical("/proc/self/exe").parent_path().parent_path();
    // A heap that never has to grow or be paged in.
    std::array<std::string, 4> words{"java", "-Xms1g", "-XX:+AlwaysPreTouch",
                                     prefix / "share/poolproof/JdkPeer.java"};
    std::array<char*, 5> argv{words[0].data(), words[1].data(), words[2].data(), words[3].data()};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, channel, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, channel, STDOUT_FILENO);
    const int error = posix_spawnp(&process_, "java", &actions, nullptr, argv.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    return error;
  }

  int socket_ = -1;
  pid_t process_ = 0;
};

}  // namespace

std::function<Samples(const Workload&)> start_jdk() {
  return
      [jvm = std::make_shared<Jvm>()](const Workload& workload) { return jvm->measure(workload); };
}

}  // namespace poolproof::bench
