#include "support/files.hpp"

#include <fmt/core.h>

#include <array>
#include <cerrno>
#include <system_error>
#include <thread>

#include "support/descriptor.hpp"
#include "support/text.hpp"

namespace poolproof::inline support {
namespace {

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
