#include "frontends/testkit/settings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <ranges>

#include "support/text.hpp"

namespace poolproof::check::detail {
namespace {

using Text = std::string_view;

template <class Number>
bool read_number(Text text, Number& number, Number least = 0,
                 Number most = std::numeric_limits<Number>::max()) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() && number >= least && number <= most;
}

/// A bare number is MiB, as for --memory-limit.
bool read_size(Text text, std::size_t& bytes) {
  constexpr double kibi = 1024;
  const std::string lower = folded(text);
  const std::size_t digits = std::min(lower.find_first_of("kmg"), lower.size());
  const std::string unit = digits < lower.size() ? lower.substr(digits) : "m";
  double size = 0;
  if (!read_number(lower.substr(0, digits), size, 0.0, kibi * kibi * kibi)) return false;
  if (unit.size() > 1 && unit.substr(1) != "b" && unit.substr(1) != "ib") return false;
  bytes = static_cast<std::size_t>(size * std::pow(kibi, Text("kmg").find(unit[0]) + 1));
  return bytes >= std::size_t{16} << 10U;
}

/// `first` and `second` name the two values of an enumeration or of bool.
template <class Choice>
bool read_choice(Text text, Choice& choice, Text first, Text second) {
  choice = static_cast<Choice>(folded(text) == second);
  return folded(text) == first || folded(text) == second;
}

bool read_bound(Text text, Settings& to) {
  to.options.bound.reset();
  return folded(text) == "none" || read_number(text, to.options.bound.emplace());
}

bool read_time_limit(Text text, Settings& to) {
  double seconds = std::numeric_limits<double>::infinity();
  const bool good = folded(text) == "none" || (read_number(text, seconds) && seconds > 0);
  to.options.time_limit = std::chrono::duration<double>(seconds);
  return good;
}

/// An empty name is refused: it would be a part of every name.
template <class Names>
bool read_names(Text text, Names& names) {
  for (const auto part : std::views::split(text, ',')) {
    const Text name(part.begin(), part.end());
    const std::size_t first = name.find_first_not_of(' ');
    if (first == Text::npos) return false;
    names.insert(names.end(),
                 std::string(name.substr(first, name.find_last_not_of(' ') + 1 - first)));
  }
  return !text.empty();
}

bool read_disabled(Text text, Settings& to) {
  const auto exists = [](const std::string& name) {
    return std::ranges::count(checker::reduction_names(), name) > 0;
  };
  return read_names(text, to.options.disabled) && std::ranges::all_of(to.options.disabled, exists);
}

constexpr int most_jobs = 1024;
constexpr const char* a_size = "a size from 16K, such as 512K or 8M";

constexpr auto table = std::to_array<Setting>({
    {"POOLPROOF_MODE", "`explore` or `fuzz`", false,
     [](Text text, Settings& to) { return read_choice(text, to.mode, "explore", "fuzz"); }},
    {"POOLPROOF_BOUND", "a whole number from 0, or `none`", false, read_bound},
    {"POOLPROOF_RUNS", "a whole number from 1", false,
     [](Text text, Settings& to) { return read_number<std::uint64_t>(text, to.options.runs, 1); }},
    {"POOLPROOF_SEED", "a whole number from 0 to 2^64 - 1", false,
     [](Text text, Settings& to) { return read_number(text, to.options.seed); }},
    {"POOLPROOF_TIME_LIMIT", "a number of seconds above 0, or `none`", false, read_time_limit},
    {"POOLPROOF_MEMORY_LIMIT", a_size, false,
     [](Text text, Settings& to) { return read_size(text, to.options.memory_bytes); }},
    {"POOLPROOF_JOBS", "a whole number from 1 to 1024", false,
     [](Text text, Settings& to) { return read_number(text, to.options.jobs, 1, most_jobs); }},
    {"POOLPROOF_MEMORY_MODEL", "`rc11` or `sc`", false,
     [](Text text, Settings& to) {
       return read_choice(text, to.options.memory_model, "rc11", "sc");
     }},
    {"POOLPROOF_WEAKEN", "0 or 1", false,
     [](Text text, Settings& to) { return read_choice(text, to.options.weaken, "0", "1"); }},
    {"POOLPROOF_TIMEOUTS", "`any` or `idle`", true,
     [](Text text, Settings& to) { return read_choice(text, to.options.timeouts, "any", "idle"); }},
    {"POOLPROOF_STACK", a_size, true,
     [](Text text, Settings& to) { return read_size(text, to.options.stack_bytes); }},
    {"POOLPROOF_HEAP", a_size, true,
     [](Text text, Settings& to) { return read_size(text, to.options.heap_bytes); }},
    {"POOLPROOF_LEAKS", "0 or 1", true,
     [](Text text, Settings& to) { return read_choice(text, to.options.leaks, "0", "1"); }},
    {"POOLPROOF_TRUST", "names with commas between them", true,
     [](Text text, Settings& to) { return read_names(text, to.options.trusted); }},
    {"POOLPROOF_DISABLED", "names of reductions with commas between them", false, read_disabled},
});

Text value_of(const Setting& setting) {
  const char* const value = std::getenv(setting.variable);
  return value != nullptr ? value : "";
}

}  // namespace

std::span<const Setting> all_settings() { return table; }

void apply(const Setting& setting, Text name, Text text, Settings& settings) {
  if (printable(text) == text && setting.read(text, settings)) return;
  throw BadInput(fmt::format("{} must be {}, not {}", name, setting.accepts, quote(text)));
}

Settings with_environment(Settings settings) {
  for (const Setting& setting : table) {
    if (!value_of(setting).empty()) apply(setting, setting.variable, value_of(setting), settings);
  }
  const Options& options = settings.options;
  if (options.weaken && options.memory_model == MemoryModel::sc) {
    throw BadInput("to weaken orders needs the memory model rc11");
  }
  constexpr std::size_t most = checker::Room::most_bytes;
  if (options.stack_bytes <= most && options.heap_bytes <= most - options.stack_bytes)
    return settings;
  throw BadInput(fmt::format("a thread's stack and heap may take {} MiB together, not {} + {} KiB",
                             most >> 20U, options.stack_bytes >> 10U, options.heap_bytes >> 10U));
}

Environment replay_environment() {
  Environment environment;
  for (const Setting& setting : table) {
    if (setting.shapes_replay && !value_of(setting).empty()) {
      environment.emplace(setting.variable, value_of(setting));
    }
  }
  return environment;
}

std::string replay_instructions(const Environment& environment, Text schedule, Text command) {
  std::string variables;
  for (const auto& [name, value] : environment) variables += name + '=' + shell_word(value) + ' ';
  return fmt::format(
      "To replay it:\n  {}POOLPROOF_REPLAY={} {}\n"
      "To stop at step N, put this before the program's name:\n"
      "  gdb -ex 'set breakpoint pending on' -ex 'break poolproof_step if poolproof_steps == N' "
      "-ex run --args\n",
      variables, schedule, command);
}

std::string shell_word(Text text) {
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return word + '\'';
}

}  // namespace poolproof::check::detail
