// A thread's body, while a user's ThreadPlan::start has it. That code may copy the body, run it on
// a thread that it detaches, or let it go without ever calling it.
#pragma once

#include <atomic>
#include <optional>
#include <utility>

namespace poolproof::detail {

/// The copies share one of these. Exactly one thing becomes of the body: it is called, it is
/// recalled, or the last copy goes and it is told that it was `abandon`ed.
template <class Body>
class Loan {
 public:
  explicit Loan(Body body) : body_(std::move(body)) {}
  Loan(const Loan&) = delete;
  Loan& operator=(const Loan&) = delete;
  ~Loan() {
    if (body_) body_->abandon();
  }

  void call() {
    const std::optional<Body> body = take();
    if (body) (*body)();
  }

  /// Says whether it came in time: the body has not been called, and now never will be.
  bool recall() { return take().has_value(); }

 private:
  std::optional<Body> take() {
    if (taken_.exchange(true)) return std::nullopt;
    return std::exchange(body_, std::nullopt);
  }

  std::optional<Body> body_;
  std::atomic<bool> taken_{false};
};

}  // namespace poolproof::detail
