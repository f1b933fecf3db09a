#include "frontends/instrumented/calls/clock.hpp"

#include <sys/time.h>

#include <vector>

#include "frontends/instrumented/calls/table.hpp"
#include "support/symbols.hpp"

namespace poolproof::instrumented {
namespace {

constexpr std::int64_t microsecond = 1000;
constexpr std::int64_t one_second = 1'000'000'000;
constexpr std::int64_t hour = 3600 * one_second;
constexpr std::int64_t century_in_seconds = std::int64_t{100} * 365 * 24 * 3600;

/// In seconds. The calendar starts in 2026, and the others at an uptime of a day or so.
std::int64_t start_of(clockid_t clock) {
  const bool is_calendar =
      clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE || clock == CLOCK_TAI;
  return is_calendar ? 1'767'225'600 : 100'000;
}

bool only_when_idle() { return setting->native.timeouts == checker::Timeouts::idle; }

std::int64_t own_now() {
  touch(&process.now, Use::read);
  return std::max(process.now, self.now);
}

void reach(std::int64_t time) {
  self.now = std::max(self.now, time);
  touch(&process.now, process.clock_is_read ? Use::write : Use::read);
  if (process.clock_is_read) process.now = std::max(process.now, std::exchange(self.now, 0));
}

/// Each reading takes a microsecond. After many, each takes an eighth longer than the last, so a
/// loop that waits on the clock sees a second pass in 120 turns and an hour in 190.
std::int64_t drift() {
  constexpr std::uint32_t steady_readings = 16;
  constexpr std::uint32_t most_readings = 256;
  self.readings = std::min(self.readings + 1, most_readings);
  std::int64_t time = microsecond;
  for (auto more = steady_readings; more < self.readings; ++more) time += time / 8;
  return std::min(time, hour);
}

/// It is a step, or no time-out could come between it and the step before.
std::int64_t reading_for_program() {
  if (!process.clock_is_read) {
    add_caveat("The program reads a clock, and saw one plausible course of time in each schedule.");
  }
  step_on_bytes(Action::yield, nullptr, 0, 0, unordered, 0);
  touch(&process.now, Use::write);
  process.clock_is_read = true;
  const std::int64_t passing = drift();
  if (only_when_idle() && passing > 1000 * microsecond) {
    const timespec duration{passing / one_second, passing % one_second};
    Deadline::after(&duration).sleep();
  } else {
    reach(own_now() + passing);
  }
  return process.now;
}

/// A function of the standard library.
struct Reader {
  std::uintptr_t start;
  std::uintptr_t end;
  bool starts_wait;  ///< It is one such as wait_for, which adds a duration to its reading.
};

std::vector<Reader>* readers = nullptr;

/// "_ZNSt18condition_variable8wait_forI...": what comes before the template's arguments, which may
/// have any name of the user's in them.
std::string unqualified(const Symbol& function) {
  const std::string name = demangled(function.name);
  std::string plain;
  int depth = 0;
  for (const char c : name) {
    if (c == '<') ++depth;
    if (depth == 0 && c == '(') break;
    if (depth == 0) plain += c;
    if (c == '>') --depth;
  }
  return plain;
}

std::int64_t reading_for(const void* caller) {
  const auto reader = std::ranges::upper_bound(*readers, word_of(caller), {}, &Reader::end);
  if (reader == readers->end() || word_of(caller) < reader->start) return reading_for_program();
  if (reader->starts_wait) self.now = 0;
  return own_now();
}

template <clockid_t clock>
std::int64_t chrono_now() {
  return start_of(clock) * one_second + reading_for(__builtin_return_address(0));
}

std::int64_t nanoseconds_in(std::int64_t seconds, std::int64_t nanoseconds) {
  return std::clamp(seconds, -century_in_seconds, century_in_seconds) * one_second + nanoseconds;
}

bool is_in_range(const timespec* time) {
  return time == nullptr || (read(*time).tv_nsec >= 0 && time->tv_nsec < one_second);
}

int sleep_on(clockid_t clock, int flags, const timespec* time) {
  const Deadline end =
      (flags & TIMER_ABSTIME) != 0 ? Deadline::at(clock, time) : Deadline::after(time);
  if (end.is_malformed()) return EINVAL;
  end.sleep();
  return 0;
}

int sleep_for(std::int64_t nanoseconds) {
  const timespec duration{nanoseconds / one_second, nanoseconds % one_second};
  return sleep_on(CLOCK_MONOTONIC, 0, &duration);
}

timespec reading_of(clockid_t clock) {
  const std::int64_t now = reading_for_program();
  return {start_of(clock) + now / one_second, now % one_second};
}

}  // namespace

Deadline Deadline::at(clockid_t clock, const timespec* time) {
  if (!is_in_range(time)) return Deadline(malformed);
  if (time == nullptr || time->tv_sec >= start_of(clock) + century_in_seconds) {
    return Deadline(never);
  }
  return Deadline(nanoseconds_in(time->tv_sec - start_of(clock), time->tv_nsec));
}

Deadline Deadline::after(const timespec* duration) {
  if (!is_in_range(duration)) return Deadline(malformed);
  if (duration == nullptr || duration->tv_sec >= century_in_seconds) return Deadline(never);
  return Deadline(own_now() + nanoseconds_in(duration->tv_sec, duration->tv_nsec));
}

bool Deadline::has_passed() const { return !is_never() && end_ <= own_now(); }

void Deadline::begin() const {
  if (!is_never() && only_when_idle())
    exchange_time_left(std::max(end_ - own_now(), std::int64_t{0}));
}

void Deadline::finish(bool timed_out) const {
  if (is_never()) return;
  if (only_when_idle()) {
    reach(end_ - exchange_time_left(0));
  } else if (timed_out) {
    reach(end_);
  }
}

// A sleep that nobody can measure leaves the thread's time as it was.
void Deadline::sleep() const {
  const std::int64_t before = self.now;
  during([&] {
    step_on_bytes(Action::futex_sleep, nullptr, 0, 0, is_never() ? unordered : may_expire, 0);
    return true;
  });
  if (!process.clock_is_read) self.now = before;
}

int read_clock_for_program(clockid_t clock, timespec* time) {
  const timespec now = reading_of(clock);
  written(*time) = now;
  return 0;
}

void find_library_readers() {
  readers = new std::vector<Reader>;  // NOLINT(*-owning-memory): an earlier one may be state by now
  const Image image;
  for (const Module& module : image.modules()) {
    const auto is_clock = [](std::string_view name) { return name.ends_with("_clock3nowEv"); };
    if (std::ranges::none_of(module.imports, is_clock)) continue;
    for (const Symbol& symbol : module.symbols()) {
      const bool is_standard = symbol.name.starts_with("_ZNSt") || symbol.name.starts_with("_ZSt");
      const bool may_wait = symbol.name.find("chrono") != std::string_view::npos;
      if (symbol.kind != Symbol::Kind::function || !is_standard || !may_wait) continue;
      const std::string name = unqualified(symbol);
      const bool starts = name.ends_with("_for") || name.ends_with("_for_v");
      if (!starts && name.find("_until") == std::string::npos) continue;
      readers->push_back({symbol.address, symbol.address + symbol.size, starts});
    }
  }
  std::ranges::sort(*readers, {}, &Reader::end);
}

void add_clock_calls(Table& table) {
  table.add("_ZNSt6chrono3_V212steady_clock3nowEv", chrono_now<CLOCK_MONOTONIC>);
  table.add("_ZNSt6chrono3_V212system_clock3nowEv", chrono_now<CLOCK_REALTIME>);
  table.add("clock_gettime", read_clock_for_program);
  table.add("timespec_get", [](timespec* time, int base) {
    return read_clock_for_program(CLOCK_REALTIME, time) + base;
  });
  table.add("gettimeofday", [](timeval* time) {
    const timespec now = reading_of(CLOCK_REALTIME);
    written(*time) = {now.tv_sec, now.tv_nsec / microsecond};
    return 0;
  });
  table.add("time", [](time_t* copy) {
    const time_t now = reading_of(CLOCK_REALTIME).tv_sec;
    return copy != nullptr ? written(*copy) = now : now;
  });
  table.add("clock", []() -> clock_t { return reading_for_program() / microsecond; });
  table.add("clock_nanosleep", sleep_on);
  table.add("nanosleep thrd_sleep",
            [](const timespec* duration) { return by_errno(sleep_on(0, 0, duration)); });
  table.add("sleep", [](unsigned seconds) { return sleep_for(seconds * one_second); });
  table.add("usleep", [](unsigned microseconds) { return sleep_for(microseconds * microsecond); });
}

}  // namespace poolproof::instrumented
