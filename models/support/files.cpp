#include "support/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <system_error>
#include <thread>

namespace poolproof::inline support {
namespace {

/// An open file that never blocks, so that a pipe cannot hold a command past its limits.
class Descriptor {
 public:
  /// Leaves the cause in errno if it is not open.
  Descriptor(const std::filesystem::path& path, int flags)
      : number_(open(path.c_str(), flags | O_NONBLOCK | O_CLOEXEC | O_NOCTTY, 0666)) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { close(); }

  [[nodiscard]] bool is_open() const { return number_ >= 0; }
  [[nodiscard]] int number() const { return number_; }

  /// Waits a moment for POLLIN or POLLOUT. The other end's leaving counts too.
  [[nodiscard]] bool is_ready(short event) const {
    constexpr int milliseconds = 100;
    pollfd request{.fd = number_, .events = event};
    return poll(&request, 1, milliseconds) > 0;
  }

  /// Some file systems report a failed write only here.
  bool close() {
    const bool closed = is_open() && ::close(number_) == 0;
    number_ = -1;
    return closed;
  }

 private:
  int number_;
};

/// How long to wait for the other end of a pipe.
class Patience {
 public:
  explicit Patience(const Budget& budget) : budget_(budget) {}

  /// A second after the budget is spent, so that what is already on its way still arrives.
  bool has_run_out() {
    if (!last_second_ && budget_.spent()) last_second_.emplace(1);
    return last_second_ && last_second_->seconds_left() == 0.0;
  }

  /// For a named pipe whose other end nobody has opened.
  bool has_run_out_alone() { return has_run_out() || alone_.seconds_left() == 0.0; }

 private:
  Budget budget_;
  Budget alone_{5};
  std::optional<Budget> last_second_;
};

[[noreturn]] void refuse_write(const std::filesystem::path& path, std::string_view cause) {
  throw BadInput(fmt::format("cannot write {}: {}", printable(path.string()), cause));
}

void write_all(Descriptor& file, const std::filesystem::path& path, std::string_view bytes,
               Patience& patience) {
  while (!bytes.empty()) {
    const ssize_t size = write(file.number(), bytes.data(), bytes.size());
    if (size >= 0) {
      bytes.remove_prefix(size);
    } else if (errno != EAGAIN) {
      refuse_write(path, std::generic_category().message(errno));
    } else if (!file.is_ready(POLLOUT) && patience.has_run_out()) {
      refuse_write(path, "it was not read before an interrupt");
    }
  }
  if (!file.close()) refuse_write(path, std::generic_category().message(errno));
}

}  // namespace

void refuse_file(const std::filesystem::path& path, std::string_view cause) {
  throw BadInput(fmt::format("{}: {}", printable(path.string()), cause));
}

std::string read_file(const std::filesystem::path& path, std::size_t most_bytes,
                      const Budget& budget) {
  const Descriptor file(path, O_RDONLY);
  if (!file.is_open()) refuse_file(path, std::generic_category().message(errno));
  Patience patience(budget);
  std::string text;
  std::array<char, 1U << 14U> block{};
  while (text.size() <= most_bytes) {
    // A pipe reads as empty both before its first writer and after its last. Only then is it ready.
    const bool is_ready = file.is_ready(POLLIN);
    const ssize_t size = read(file.number(), block.data(), block.size());
    if (size == 0 && is_ready) return text;
    if (size < 0 && errno != EAGAIN) refuse_file(path, std::generic_category().message(errno));
    if (size > 0) text.append(block.data(), size);
    if (size == 0 && patience.has_run_out_alone()) refuse_file(path, "nothing writes to this pipe");
    if (patience.has_run_out()) {
      refuse_file(path, fmt::format("its end had not come before {}", Budget::cause()));
    }
  }
  refuse_file(path, fmt::format("the file is larger than the limit of {} KiB", most_bytes / 1024));
}

ScratchFolder::ScratchFolder() {
  std::error_code error;
  std::string name = std::filesystem::temp_directory_path(error) / "poolproof-XXXXXX";
  if (error) throw BadInput("TMPDIR names no folder");
  if (mkdtemp(name.data()) == nullptr) refuse_file(name, std::generic_category().message(errno));
  path_ = std::filesystem::absolute(name);
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  remove_all(path_, ignored);
}

std::filesystem::path shared_file(std::string_view name) {
  const auto prefix = std::filesystem::canonical("/proc/self/exe").parent_path().parent_path();
  return prefix / "share/poolproof" / name;
}

void write_file(const std::filesystem::path& path, std::string_view bytes) {
  std::error_code ignored;  // Opening the file will give the cause.
  std::filesystem::create_directories(path.parent_path(), ignored);
  Patience patience{Budget()};
  while (!patience.has_run_out_alone()) {
    Descriptor file(path, O_WRONLY | O_CREAT | O_TRUNC);
    if (file.is_open()) return write_all(file, path, bytes, patience);
    const std::error_code cause(errno, std::generic_category());
    const bool awaits_reader =
        cause == std::errc::no_such_device_or_address && std::filesystem::is_fifo(path, ignored);
    if (!awaits_reader) refuse_write(path, cause.message());
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  refuse_write(path, "nothing reads this pipe");
}

}  // namespace poolproof::inline support
