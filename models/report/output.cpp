#include "report/output.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <iostream>
#include <system_error>
#include <utility>

#include "report/formats.hpp"
#include "scenario/text.hpp"

namespace poolproof::report {
namespace {

constexpr std::string_view standard_output = "-";

std::size_t width_of_terminal(int descriptor) {
  winsize size{};
  return ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : page_width;
}

void deliver(const std::string& name, std::string (*render)(const Report&), const Report& report) {
  if (name == standard_output) {
    std::cout << render(report);
  } else if (!name.empty()) {
    write_file(name, render(report));
  }
}

}  // namespace

void write_file(const std::filesystem::path& path, std::string_view bytes) {
  std::error_code ignored;  // Opening the file will give the cause.
  std::filesystem::create_directories(path.parent_path(), ignored);
  std::ofstream out(path, std::ios::binary);
  if (!(out << bytes << std::flush)) {
    throw scenario::BadInput(fmt::format("cannot write {}: {}", scenario::printable(path.string()),
                                         std::generic_category().message(errno)));
  }
}

void prepare(const Outputs& outputs) {
  for (const std::string& name : {outputs.json, outputs.junit, outputs.markdown}) {
    // `pool-check --json mine.toml` is an easy slip, and would cost the user a scenario.
    if (name.ends_with(".toml")) {
      throw scenario::BadInput("a report cannot go to the scenario file " + scenario::quote(name));
    }
    if (!name.empty() && name != standard_output) write_file(name, "");
  }
}

Status publish(const Report& report, const Outputs& outputs, std::string_view preface) {
  deliver(outputs.json, to_json, report);
  deliver(outputs.junit, to_junit, report);
  deliver(outputs.markdown, to_markdown, report);
  const bool taken = outputs.json == standard_output || outputs.junit == standard_output ||
                     outputs.markdown == standard_output;
  if (!report.results.empty() || report.errors.empty()) {
    (taken ? std::cerr : std::cout) << preface << to_text(report) << std::flush;
  }
  for (const std::string& error : report.errors) std::cerr << scenario::printable(error) << '\n';
  return status_of(report);
}

std::size_t terminal_width() { return width_of_terminal(STDOUT_FILENO); }

ProgressLine::ProgressLine() : on_terminal_(isatty(STDERR_FILENO) != 0) {}

void ProgressLine::show(std::string_view text) {
  constexpr std::chrono::milliseconds interval{100};
  const Clock::time_point now = Clock::now();
  if (!on_terminal_ || now - shown_ < interval) return;
  const std::string line =
      fmt::format("{:4.0f} s  {}", std::chrono::duration<double>(now - start_).count(),
                  scenario::printable(text));
  std::cerr << fmt::format("\r{}\x1b[K",
                           scenario::clip(line, width_of_terminal(STDERR_FILENO) - 1));
  shown_ = now;
  showing_ = true;
}

void ProgressLine::clear() {
  if (std::exchange(showing_, false)) std::cerr << "\r\x1b[K";
}

}  // namespace poolproof::report
