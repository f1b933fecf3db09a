#include "stock/session.hpp"

#include <malloc.h>

#include <algorithm>
#include <utility>

namespace poolproof::stock {
namespace {

using checker::Action;

constexpr double seconds_between_reports = 0.1;

std::size_t bytes_in_use() { return mallinfo2().uordblks; }

/// For an operation that the program's narrator has no words for.
const char* general_words(Action action) {
  switch (action) {
    case Action::load:
      return "reads an atomic";
    case Action::store:
    case Action::modify:
      return "writes an atomic";
    case Action::compare:
      return "tries a CAS of an atomic";
    case Action::lock:
      return "locks a mutex";
    case Action::unlock:
      return "unlocks a mutex";
    case Action::wait:
      return "waits on a condition";
    case Action::wake:
      return "wakes";
    case Action::time_out:
      return "times out";
    case Action::notify_one:
    case Action::notify_all:
      return "notifies a condition";
    case Action::spawn:
      return "starts a thread";
    case Action::join:
      return "joins a thread";
    case Action::exit:
      return "ends";
    default:
      return "";
  }
}

}  // namespace

Session::Session(const checker::Program& program, checker::Limits limits, bool stop_at_first)
    : program_(program),
      limits_(std::move(limits)),
      stop_at_first_(stop_at_first),
      bytes_at_start_(bytes_in_use()) {
  current_ = this;
}

Session::~Session() { current_ = nullptr; }

void Session::follow(const checker::Choices& script, const std::string& property) {
  script_ = &script;
  wanted_ = property;
}

void Session::begin_execution() {
  execution = {};
  choices_.clear();
  if (!is_replay()) return;
  events_.clear();
  narrator_ = program_.narrator ? program_.narrator() : nullptr;
  for (std::size_t thread = 0; thread < names_.size(); ++thread) {
    names_[thread] = "thread " + std::to_string(thread);
  }
}

void Session::run_main() const { program_.main(); }

bool Session::end_execution() {
  ++result.executions;
  most_preemptions = std::max(most_preemptions, execution.preemptions);
  if (result.limit.empty()) check_limits();
  return result.limit.empty() && !refusal_ && !(stop_at_first_ && !result.violations.empty());
}

void Session::check_limits() {
  if (limits_.executions && result.executions >= *limits_.executions) {
    return hit_limit("the limit on executions");
  }
  const double now = seconds();
  if (limits_.seconds && now >= *limits_.seconds) return hit_limit("the time limit");
  if (now < next_report_) return;
  next_report_ = now + seconds_between_reports;
  // An execution that ends with threads blocked leaves its objects behind.
  if (bytes_in_use() > bytes_at_start_ + limits_.memory_bytes) return hit_limit("the memory limit");
  progress.executions = result.executions;
  progress.states = result.states;
  if (limits_.on_progress && !limits_.on_progress(progress)) hit_limit("a request to stop");
}

double Session::seconds() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

void Session::record(std::int32_t choice) { choices_.push_back(choice); }

std::optional<std::int32_t> Session::next_in_script() {
  if (choices_.size() == script_->size()) return std::nullopt;
  return (*script_)[choices_.size()];
}

checker::Event Session::event_at(Where where, std::string text) const {
  return {.thread = names_.at(static_cast<std::size_t>(execution.running)),
          .text = std::move(text),
          .file = where.file_name(),
          .line = static_cast<int>(where.line()),
          .phase = execution.phase,
          .preempts = execution.just_preempted,
          .preempted = execution.preempted ? names_.at(std::size_t(*execution.preempted)) : ""};
}

void Session::narrate(const checker::Operation& operation) {
  checker::Event event = event_at(operation.where, general_words(operation.action));
  if (narrator_) narrator_->on_operation(operation, event);
  if (event.text.empty()) return;  // A preemption then shows on the next event.
  execution.just_preempted = false;
  execution.preempted.reset();
  name_thread(event.thread);
  events_.push_back(std::move(event));
}

void Session::name_thread(std::string_view name) {
  if (is_replay()) names_.at(static_cast<std::size_t>(execution.running)) = name;
}

void Session::record_outcome(std::string_view outcome) { result.outcomes.emplace(outcome); }

bool Session::violate(std::string_view property, std::string_view message) {
  if (is_replay() && property != wanted_) return false;
  auto known = std::ranges::find(result.violations, property, &checker::Trace::property);
  if (known == result.violations.end()) {
    known = result.violations.emplace(known);
  } else if (known->preemptions <= execution.preemptions) {
    return false;
  }
  *known = {std::string(property), std::string(message), execution.preemptions, choices_, events_};
  return is_replay();
}

void Session::fail(std::string_view property, std::string_view message) {
  if (is_replay()) {
    checker::Event event = event_at(execution.place, "goes no further");
    if (!events_.empty()) event.state = events_.back().state;
    events_.push_back(std::move(event));
  }
  violate(property, message);
}

void Session::hit_limit(std::string_view limit) { result.limit = limit; }

void Session::refuse(std::string_view message) { refusal_ = message; }

void Session::throw_if_refused() const {
  if (refusal_) throw checker::BadProgram(*refusal_);
}

}  // namespace poolproof::stock
