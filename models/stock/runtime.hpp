// The Runtime concept on Relacy's own atomics, mutexes, conditions, variables and threads.
#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "stock/calls.hpp"

namespace poolproof::stock {

template <class T>
class Atomic : public Object {
 public:
  explicit Atomic(T value) : Object(Kind::atomic, encode(value)) {}

  [[nodiscard]] T load(Where where = Where::current()) const {
    return decode(stock::load(*this, where));
  }
  void store(T value, Where where = Where::current()) { stock::store(*this, encode(value), where); }
  T exchange(T value, Where where = Where::current()) {
    return decode(stock::exchange(*this, encode(value), where));
  }
  T fetch_add(T value, Where where = Where::current()) {
    return decode(stock::fetch_add(*this, encode(value), where));
  }
  T fetch_sub(T value, Where where = Where::current()) {
    return decode(stock::fetch_add(*this, -encode(value), where));
  }

  bool compare_exchange_strong(T& expected, T desired, Where where = Where::current()) {
    Word found = encode(expected);
    const bool swapped = compare_exchange(*this, found, encode(desired), where);
    expected = decode(found);
    return swapped;
  }

  [[nodiscard]] T peek() const { return decode(stock::peek(*this)); }

 private:
  // One cast serves numbers, enumerations and pointers.
  static Word encode(T value) { return Word(value); }
  static T decode(Word word) { return T(word); }
};

template <Object::Kind kind>
struct BasicMutex : Object {
  BasicMutex() : Object(kind) {}
};

using Mutex = BasicMutex<Object::Kind::mutex>;

/// As std::unique_lock, but a trace shows the line that made it.
template <class M>
class Lock {
 public:
  explicit Lock(M& mutex, Where where = Where::current()) : mutex_(mutex), where_(where) {
    lock(where);
  }
  Lock(Lock&& other) noexcept
      : mutex_(other.mutex_), where_(other.where_), held_(std::exchange(other.held_, false)) {}
  ~Lock() {
    if (held_) unlock(where_);
  }

  void lock(Where where = Where::current()) {
    stock::lock(mutex_, where);
    held_ = true;
  }
  void unlock(Where where = Where::current()) {
    held_ = false;
    stock::unlock(mutex_, where);
  }
  [[nodiscard]] bool owns_lock() const { return held_; }
  [[nodiscard]] M* mutex() const { return &mutex_; }

 private:
  M& mutex_;
  Where where_;
  bool held_ = false;
};

/// Any timed wait may run out at any step, so this is no moment.
struct Deadline {};

struct Condition : Object {
  Condition() : Object(Kind::condition) {}

  void notify_one(Where where = Where::current()) {
    notify(*this, checker::Action::notify_one, where);
  }
  void notify_all(Where where = Where::current()) {
    notify(*this, checker::Action::notify_all, where);
  }
  void wait(Lock<Mutex>& held, Where where = Where::current()) {
    stock::wait(*this, *held.mutex(), Patience::endless, where);
  }
  std::cv_status wait_until(Lock<Mutex>& held, Deadline /*end*/, Where where = Where::current()) {
    const bool timed_out = stock::wait(*this, *held.mutex(), Patience::timed, where);
    return timed_out ? std::cv_status::timeout : std::cv_status::no_timeout;
  }
};

struct ThreadId {
  int number = -1;

  bool operator==(const ThreadId&) const = default;
};

class Thread {
 public:
  Thread() = default;
  explicit Thread(std::function<void()> body, Where where = Where::current())
      : id_{spawn(run, std::make_unique<Body>(std::move(body)).release(), where)} {}
  Thread(Thread&& other) noexcept : id_(std::exchange(other.id_, {})) {}
  Thread& operator=(Thread&& other) noexcept {
    const Thread replaced(std::move(*this));
    id_ = std::exchange(other.id_, {});
    return *this;
  }
  ~Thread() {
    if (joinable()) fail("exception", "A thread is destroyed while it is still joinable.");
  }

  [[nodiscard]] bool joinable() const { return id_ != ThreadId(); }
  [[nodiscard]] ThreadId get_id() const { return id_; }
  void detach() { id_ = {}; }
  void join(Where where = Where::current()) {
    stock::join(id_.number, where);
    id_ = {};
  }

 private:
  using Body = std::function<void()>;

  static void run(void* body) { (*std::unique_ptr<Body>(static_cast<Body*>(body)))(); }

  ThreadId id_;
};

/// Each access is also one to a variable of Relacy's. Making and destroying it are writes.
template <class T>
class Plain {
 public:
  Plain() { write(); }
  ~Plain() { write(); }

  [[nodiscard]] const T& read(Where where = Where::current()) const {
    access(variable_, checker::Action::read, where);
    return value_;
  }
  T& write(Where where = Where::current()) {
    access(variable_, checker::Action::write, where);
    return value_;
  }

 private:
  T value_{};
  Object variable_{Object::Kind::variable};
};

/// Every access counts as a write, so Relacy reports any two that the mutex does not order.
template <class T>
class Guarded {
 public:
  explicit Guarded(const Object& /*mutex*/) {}

  T& operator*() {
    touch();
    return value_;
  }
  const T& operator*() const {
    touch();
    return value_;
  }
  T* operator->() { return &**this; }
  const T* operator->() const { return &**this; }

  [[nodiscard]] bool is_alive() const { return variable_.is_alive(); }

  /// For an Observer, which may look while this is being destroyed, and then sees an empty value.
  [[nodiscard]] const T& peek() const {
    static const T empty{};
    return is_alive() ? value_ : empty;
  }

 private:
  void touch() const { access(variable_, checker::Action::write, {}); }

  T value_{};
  Object variable_{Object::Kind::variable};
};

/// The code after a step runs with it, so only the flag has to be Relacy's.
struct StopState {
  using Callback = std::function<void()>;

  Atomic<bool> flag{false};
  std::vector<const Callback*> callbacks;
  const Callback* running = nullptr;
  int runner = 0;
};

struct StopToken {
  [[nodiscard]] bool stop_requested(Where where = Where::current()) const {
    return state && state->flag.load(where);
  }
  [[nodiscard]] bool peek() const { return state && state->flag.peek(); }

  std::shared_ptr<StopState> state;
};

class StopSource {
 public:
  void request_stop(Where where = Where::current()) const {
    StopState& state = *token_.state;
    if (state.flag.exchange(true, where)) return;
    state.runner = current_thread();
    while (!state.callbacks.empty()) {
      state.running = state.callbacks.back();
      state.callbacks.pop_back();
      (*state.running)();
      state.running = nullptr;
    }
  }
  [[nodiscard]] StopToken get_token() const { return token_; }

 private:
  StopToken token_{std::make_shared<StopState>()};
};

/// Its destructor waits for the callback, if another thread is running it.
class StopCallback {
 public:
  StopCallback(StopToken token, StopState::Callback callback, Where where = Where::current())
      : callback_(std::move(callback)) {
    if (token.stop_requested(where)) {
      callback_();
    } else if (token.state) {
      state_ = std::move(token.state);
      state_->callbacks.push_back(&callback_);
    }
  }
  StopCallback(const StopCallback&) = delete;
  StopCallback& operator=(const StopCallback&) = delete;
  ~StopCallback() {
    if (!state_) return;
    const int thread = current_thread();
    await([&] { return state_->running != &callback_ || state_->runner == thread; });
    std::erase(state_->callbacks, &callback_);
  }

 private:
  const StopState::Callback callback_;
  std::shared_ptr<StopState> state_;
};

struct Runtime {
  template <class T>
  using Atomic = stock::Atomic<T>;
  template <class T>
  using Guarded = stock::Guarded<T>;
  template <class T>
  using Plain = stock::Plain<T>;
  using Mutex = stock::Mutex;
  using RecursiveMutex = BasicMutex<Object::Kind::recursive_mutex>;
  template <class M>
  using Lock = stock::Lock<M>;
  using Condition = stock::Condition;
  using Thread = stock::Thread;
  using ThreadId = stock::ThreadId;
  using StopSource = stock::StopSource;
  using StopToken = stock::StopToken;
  template <class>
  using StopCallback = stock::StopCallback;

  /// Time stands still, except that a time-out moves it on by a day.
  struct Clock {
    static std::chrono::steady_clock::time_point now() {
      return std::chrono::steady_clock::time_point(std::chrono::days(time_outs_so_far()));
    }
  };
  using Deadline = stock::Deadline;
  static Deadline deadline_after(std::chrono::nanoseconds /*wait*/) { return {}; }

  struct Gap {};
  static constexpr int looks_before_sleep = 0;
  static void pause() {}

  static ThreadId this_thread() { return {current_thread()}; }
  static void name_this_thread(std::string_view name) { stock::name_this_thread(name); }

  /// A runtime that derives from this one hides it with its own.
  static void note(const auto& /*note*/) {}
};

}  // namespace poolproof::stock
