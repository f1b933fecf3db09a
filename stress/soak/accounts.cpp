#include "soak/accounts.hpp"

#include <fmt/core.h>

#include <array>

#include "pool/play/plan.hpp"
#include "pool/scenario/property.hpp"
#include "soak/jitter.hpp"

namespace poolproof::soak {
namespace {

namespace property = scenario::property;

constexpr unsigned bits_per_entry = 7;
constexpr auto entry_names =
    std::to_array<const char*>({"given", "cancelled", "run", "skipped", "refused", "handed back",
                                "removed", "dropped by the policy", "abandoned"});

std::atomic<Accounts*> current_accounts;
thread_local std::optional<std::size_t> being_submitted;

}  // namespace

void JitterRuntime::note(const detail::Note& note) {
  if (note.what != detail::Did::drop && note.what != detail::Did::fail_thread) return;
  Accounts& accounts = *current_accounts.load(std::memory_order_relaxed);
  if (note.what == detail::Did::fail_thread) return accounts.on_no_thread();
  accounts.on_dropped(scenario::task_of(note.tag), static_cast<DropReason>(note.value));
}

Accounts::Accounts(std::size_t tasks, Rejection policy, Log& log)
    : entries_(tasks), policy_(policy), log_(log) {
  current_accounts = this;
}

Accounts::~Accounts() { current_accounts = nullptr; }

void Accounts::enter(std::size_t task, Entry entry) {
  const std::uint64_t one = std::uint64_t{1} << (bits_per_entry * static_cast<unsigned>(entry));
  entries_.at(task).fetch_add(one, std::memory_order_relaxed);
}

int Accounts::count(std::size_t task, Entry entry) const {
  const std::uint64_t all = entries_[task].load(std::memory_order_relaxed);
  return static_cast<int>((all >> (bits_per_entry * static_cast<unsigned>(entry))) %
                          (1U << bits_per_entry));
}

void Accounts::on_submitting(std::optional<std::size_t> task) { being_submitted = task; }

bool Accounts::policy_may_drop(std::size_t task, DropReason reason) const {
  if (!being_submitted || policy_ == Rejection::abort) return false;
  const bool own = being_submitted == task;
  if (reason == DropReason::evicted) return !own && policy_ == Rejection::discard_oldest;
  return own && (reason == DropReason::shut_down || policy_ != Rejection::caller_runs);
}

void Accounts::on_dropped(std::size_t task, DropReason reason) {
  if (reason == DropReason::abandoned) return enter(task, Entry::abandoned);
  const bool asked = reason == DropReason::removed || reason == DropReason::cancelled;
  enter(task, asked ? Entry::removed : Entry::by_policy);
  if (asked || policy_may_drop(task, reason)) return;
  log_.violate(property::no_lost_task, fmt::format("Task {} was accepted, and is dropped: {}.",
                                                   task + 1, describe(reason)));
}

bool Accounts::excuses(const Reading& rest) const {
  return lacked_thread() && rest.stats.pool_size == 0 && rest.stats.queued > 0;
}

void Accounts::judge_rest(const Reading& rest, bool in_call) const {
  const Stats& stats = rest.stats;
  const auto require = [&](bool holds, std::string_view name) {
    if (holds) return;
    log_.violate(name, fmt::format("The pool is at rest in {}, with core={} max={} {}.",
                                   to_string(rest.state), rest.core, rest.max, to_string(stats)));
  };
  const bool running = rest.state == RunState::running;
  const bool narrow =
      running && !lacked_thread() && stats.pool_size < (rest.threads_first ? rest.max : rest.core);
  const bool idle = rest.state < RunState::stop && stats.active < stats.pool_size;
  require(stats.queued == 0 || stats.pool_size > 0 || excuses(rest), property::no_lost_task);
  require(stats.queued == 0 || !(narrow || idle), property::no_stranding);
  require(running || rest.state == RunState::terminated || stats.active > 0 || excuses(rest),
          property::termination);
  require(rest.core <= rest.max, property::size_limits);
  require(in_call || stats.submitted == stats.queued + stats.active, property::submitted_count);
}

std::uint64_t Accounts::balance() const {
  std::uint64_t given = 0;
  for (std::size_t task = 0; task < entries_.size(); ++task) {
    balance(task);
    given += static_cast<std::uint64_t>(count(task, Entry::given));
  }
  if (terminations_ > 1) log_.violate(property::run_state, "The terminated hook has run twice.");
  return given;
}

void Accounts::balance(std::size_t task) const {
  int fates = 0;
  for (auto entry = static_cast<std::size_t>(Entry::ran); entry < entry_names.size(); ++entry) {
    fates += count(task, static_cast<Entry>(entry));
  }
  const auto has = [&](Entry entry) { return count(task, entry) > 0; };
  // The last worker frees a pool that a task has destroyed, and with it what no thread could run.
  const bool may_vanish = has(Entry::cancelled) || (lacked_thread() && terminations_ == 0);
  if (fates > count(task, Entry::given)) log_.violate(property::at_most_once, story_of(task));
  if ((has(Entry::given) && fates == 0 && !may_vanish) ||
      (has(Entry::abandoned) && !lacked_thread())) {
    log_.violate(property::no_lost_task, story_of(task));
  }
}

std::string Accounts::story_of(std::size_t task) const {
  std::string story;
  for (std::size_t entry = 0; entry < entry_names.size(); ++entry) {
    const int times = count(task, static_cast<Entry>(entry));
    if (times == 0) continue;
    story += fmt::format("{}{}", story.empty() ? "" : ", ", entry_names.at(entry));
    if (times > 1) story += fmt::format(" {} times", times);
  }
  return fmt::format("Task {} was {}, and nothing else.", task + 1, story);
}

}  // namespace poolproof::soak
