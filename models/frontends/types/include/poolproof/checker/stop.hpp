// std::stop_source, std::stop_token and std::stop_callback under the checker.
#pragma once

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include <poolproof/checker/detail/calls.hpp>
#include <poolproof/checker/model.hpp>

namespace poolproof::checker {
namespace detail {

/// One atomic flag. The list of callbacks is touched only in a step that writes the flag, and the
/// code after an operation is part of its step, so the list needs no lock.
///
/// It orders no more than the standard promises: the request that wins before whatever finds the
/// flag set, and each callback after its own registration and before its own destruction.
class StopState {
 public:
  struct Callback {
    void (*run)(Callback&) noexcept;
  };

  StopState() = default;
  StopState(const StopState&) = delete;
  StopState& operator=(const StopState&) = delete;
  ~StopState() { destroy(flag_, Lifetime::counted); }

  bool requested(Where where) const { return step(Action::load, &flag_, 0, 0, where) != 0; }
  bool peek() const { return flag_.value != 0; }

  void count_sources(int change) {
    touch(&sources_, Use::count_up);  // Changes commute, whichever way they go.
    sources_ += change;
  }

  bool possible() const {
    touch(&sources_, Use::read);
    if (sources_ > 0) return true;
    touch(&flag_, Use::read);
    return peek();
  }

  bool request(Where where) {
    if (raise(1, unordered, where)) return false;
    publish(&flag_);
    model::observe();
    while (!callbacks_.empty()) run_last_callback(where);
    return true;
  }

  /// Returns false, and adds nothing, if a stop has been requested.
  bool add(Callback& callback, Where where) {
    const bool is_late = raise(0, acquires, where);
    count_owners();
    if (is_late) return false;
    callbacks_.push_back(&callback);
    publish(&callback);
    return true;
  }

  void remove(Callback& callback, Where where) {
    raise(0, unordered, where);
    std::erase(callbacks_, &callback);
    if (running_ == &callback && runner_ == own_token(Token::id)) {
      running_ = nullptr;
    } else if (running_ == &callback) {
      model::await([&] { return running_ != &callback; }, where);
      requested(where);
    }
    learn(&callback);
    close_channel(&callback);
    count_owners();
  }

 private:
  /// A callback may be about to give up its share. The count that it finds stays on its stack, so
  /// such steps commute for the program, and not for the key.
  void count_owners() const { touch(&callbacks_, Use::count_up); }

  bool raise(std::uint64_t bit, Flags flags, Where where) {
    constexpr auto bit_or = static_cast<std::uint64_t>(Arithmetic::bit_or);
    return step(Action::modify, &flag_, bit, bit_or, where, flags) != 0;
  }

  void run_last_callback(Where where) {
    running_ = callbacks_.back();
    runner_ = own_token(Token::id);
    callbacks_.pop_back();
    learn(running_);
    running_->run(*running_);
    raise(0, unordered, where);
    model::observe();
    if (running_ != nullptr) publish(running_);  // Unless it has destroyed itself.
    running_ = nullptr;
    runner_ = 0;
  }

  mutable Cell flag_{.kind = 1};
  std::vector<Callback*> callbacks_;
  Callback* running_ = nullptr;
  std::uint64_t runner_ = 0;
  int sources_ = 1;
};

}  // namespace detail

class StopToken {
  using Where = detail::Where;

 public:
  StopToken() = default;

  bool stop_possible() const { return state_ && state_->possible(); }
  bool stop_requested(Where where = Where::current()) const {
    return state_ && state_->requested(where);
  }

  /// The same with no step, for a predicate of model::await. A request is an observed step.
  bool peek() const {
    model::observe();
    return state_ && state_->peek();
  }

  void swap(StopToken& other) noexcept { state_.swap(other.state_); }
  bool operator==(const StopToken&) const = default;

 private:
  friend class StopSource;
  template <class>
  friend class StopCallback;

  explicit StopToken(std::shared_ptr<detail::StopState> state) : state_(std::move(state)) {}

  std::shared_ptr<detail::StopState> state_;
};

class StopSource {
  using Where = detail::Where;

 public:
  StopSource() : token_(std::make_shared<detail::StopState>()) {}

  /// Takes std::nostopstate, and makes a source that can request nothing.
  template <class NoState>
    requires std::is_empty_v<NoState>
  explicit StopSource(NoState /*unused*/) {}

  StopSource(const StopSource& other) : token_(other.token_) {
    if (token_.state_) token_.state_->count_sources(1);
  }
  StopSource(StopSource&&) noexcept = default;
  StopSource& operator=(const StopSource& other) {
    StopSource(other).swap(*this);
    return *this;
  }
  StopSource& operator=(StopSource&& other) noexcept {
    StopSource(std::move(other)).swap(*this);
    return *this;
  }
  ~StopSource() {
    if (token_.state_) token_.state_->count_sources(-1);
  }

  bool request_stop(Where where = Where::current()) {
    return token_.state_ && token_.state_->request(where);
  }
  bool stop_possible() const { return token_.state_ != nullptr; }
  bool stop_requested(Where where = Where::current()) const { return token_.stop_requested(where); }
  StopToken get_token() const { return token_; }
  bool peek() const { return token_.peek(); }

  void swap(StopSource& other) noexcept { token_.swap(other.token_); }
  bool operator==(const StopSource&) const = default;

 private:
  StopToken token_;
};

/// Its destructor waits for the callback, if another thread is running it. An exception from the
/// callback calls std::terminate.
template <class Function>
class StopCallback : detail::StopState::Callback {
  using Where = detail::Where;

 public:
  using callback_type = Function;

  template <class F>
  explicit StopCallback(StopToken token, F&& function, Where where = Where::current())
      : Callback{[](Callback& self) noexcept {
          std::forward<Function>(static_cast<StopCallback&>(self).function_)();
        }},
        function_(std::forward<F>(function)),
        state_(std::move(token.state_)),
        where_(where) {
    if (!state_ || state_->add(*this, where)) return;
    state_.reset();
    run(*this);
  }
  StopCallback(const StopCallback&) = delete;
  StopCallback& operator=(const StopCallback&) = delete;
  ~StopCallback() {
    if (state_) state_->remove(*this, where_);
  }

 private:
  Function function_;
  std::shared_ptr<detail::StopState> state_;
  Where where_;
};

template <class Function>
StopCallback(StopToken, Function) -> StopCallback<Function>;
template <class Function>
StopCallback(StopToken, Function, detail::Where) -> StopCallback<Function>;

}  // namespace poolproof::checker
