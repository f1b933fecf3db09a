#include "support/budget.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>

namespace poolproof::inline support {
namespace {

std::atomic<bool> interrupt_seen{false};

/// Longer than any job's usual grace.
constexpr unsigned seconds_after_sigterm = 30;

void on_interrupt(int signal) {
  interrupt_seen = true;
  if (signal != SIGTERM) return;
  if (const unsigned earlier = alarm(seconds_after_sigterm); earlier > 0) alarm(earlier);
}

}  // namespace

void catch_interrupts() {
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, on_interrupt);
}

bool interrupted() { return interrupt_seen; }

double Budget::seconds_used() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

std::optional<double> Budget::seconds_left() const {
  if (!seconds_) return std::nullopt;
  return std::max(0.0, *seconds_ - seconds_used());
}

bool Budget::spent() const { return interrupted() || seconds_left() == 0.0; }

std::string_view Budget::cause() { return interrupted() ? "an interrupt" : "the time limit"; }

}  // namespace poolproof::inline support
