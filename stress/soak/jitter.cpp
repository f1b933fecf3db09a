#include "soak/jitter.hpp"

#include <algorithm>
#include <set>
#include <thread>

#include "soak/rest.hpp"

namespace poolproof::soak {
namespace {

using std::chrono::microseconds;
using Time = RealRuntime::Deadline;

constexpr auto relaxed = std::memory_order_relaxed;
constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;

std::atomic<std::uint64_t> next_seed;
std::atomic<int> jitter_odds;
std::atomic<int> napping;
std::atomic<int> in_timed_waits;

std::atomic<Time> frozen_at;  // The epoch while time runs.
std::mutex frozen_mutex;
std::multiset<std::condition_variable*> frozen_waits;

Dice& own_dice() {
  thread_local Dice dice(Dice(next_seed.fetch_add(1, relaxed)).next());
  return dice;
}

bool is_frozen() { return frozen_at.load(relaxed) != Time(); }

/// Waits with no time limit, if time is frozen, and says whether it was.
bool wait_for_thaw(std::condition_variable& condition, std::unique_lock<std::mutex>& lock) {
  if (!is_frozen()) return false;
  std::unique_lock guard(frozen_mutex);
  if (!is_frozen()) return false;
  const auto entry = frozen_waits.insert(&condition);
  guard.unlock();
  condition.wait(lock);
  guard.lock();
  frozen_waits.erase(entry);
  return true;
}

}  // namespace

std::uint64_t Dice::next() {
  std::uint64_t bits = state_ += golden_ratio;
  bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EB;
  return bits ^ (bits >> 31U);
}

void set_jitter(std::uint64_t seed, int odds) {
  next_seed.store(seed, relaxed);
  jitter_odds.store(odds, relaxed);
}

void jitter() {
  Dice& dice = own_dice();
  const int odds = jitter_odds.load(relaxed);
  if (odds == 0 || !dice.one_in(odds)) return;
  const int kind = dice.below(8);
  if (kind == 0) return std::this_thread::yield();
  if (kind > 2) return detail::spin_for(microseconds(1 + dice.below(20)));
  napping.fetch_add(1, relaxed);
  std::this_thread::sleep_for(microseconds(1 + dice.below(200)));
  napping.fetch_sub(1, relaxed);
}

void when_calm(const std::function<void()>& look) {
  // A thread may nap with a lock, so the look must not be tried until none does.
  at_rest([&] { return napping.load(relaxed) == 0 && (look(), true); });
}

void freeze_time() { frozen_at.store(RealRuntime::Clock::now(), relaxed); }

bool thaw_time() {
  for (bool held_back = false;; std::this_thread::yield()) {
    const std::lock_guard guard(frozen_mutex);
    frozen_at.store(Time(), relaxed);
    if (frozen_waits.empty()) return held_back;
    held_back = true;
    for (std::condition_variable* condition : frozen_waits) condition->notify_all();
  }
}

void await_time_outs() {
  at_rest([] { return napping.load(relaxed) == 0 && in_timed_waits.load(relaxed) == 0; });
}

std::cv_status JitterRuntime::Condition::wait_until(std::unique_lock<std::mutex>& lock,
                                                    Deadline deadline) {
  thread_local Time respite;
  if (wait_for_thaw(real_, lock)) {
    respite = RealRuntime::Clock::now() + microseconds(own_dice().below(400));
    return std::cv_status::no_timeout;
  }
  in_timed_waits.fetch_add(1, relaxed);
  const std::cv_status status = real_.wait_until(lock, std::max(deadline, respite));
  in_timed_waits.fetch_sub(1, relaxed);
  return status;
}

void JitterRuntime::note(const detail::Note& note) {
  if (note.what == detail::Did::fail_thread) judge.load(relaxed)->on_no_thread();
  if (note.what != detail::Did::drop) return;
  const auto reason = static_cast<DropReason>(note.value);
  judge.load(relaxed)->on_dropped(scenario::task_of(note.tag), reason, submitting);
}

Time JitterRuntime::Clock::now() {
  const Time frozen = frozen_at.load(relaxed);
  return frozen != Time() ? frozen : RealRuntime::Clock::now();
}

}  // namespace poolproof::soak
