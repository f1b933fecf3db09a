// The Runtime concept on Relacy's own atomics, mutexes, conditions, variables and threads. It
// shares no code with our checker.
#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <type_traits>
#include <utility>

// Not relacy.hpp, which makes macros of `new`, `delete` and `assert`.
// clang-format off
#include <relacy/base.hpp>
#include <relacy/context.hpp>
#include <relacy/context_base_impl.hpp>
#include <relacy/atomic.hpp>
#include <relacy/var.hpp>
#include <relacy/thread_local.hpp>
#include <relacy/test_suite.hpp>
#include <relacy/stdlib/mutex.hpp>
#include <relacy/stdlib/condition_variable.hpp>
#include <relacy/stdlib/event.hpp>
// clang-format on

#include <poolproof/detail/seam.hpp>
#include <poolproof/runtime.hpp>

namespace poolproof::baseline::stock {

inline const rl::debug_info nowhere;

/// Relacy's thread slots are fixed in number, and it does not notice one thread too many.
inline int spare_slots = 0;

template <class T>
class Atomic {
 public:
  explicit Atomic(T value) {
    const rl::preemption_disabler no_step(rl::ctx());
    store(value);
  }

  [[nodiscard]] T load() const { return decode(word_.load(order, nowhere)); }
  void store(T value) { word_.store(encode(value), order, nowhere); }
  T exchange(T value) { return decode(word_.exchange(encode(value), order, nowhere)); }
  T fetch_add(T value) { return decode(word_.fetch_add(encode(value), order, nowhere)); }
  T fetch_sub(T value) { return decode(word_.fetch_sub(encode(value), order, nowhere)); }

  bool compare_exchange_strong(T& expected, T desired) {
    Word found = encode(expected);
    const bool swapped = word_.compare_exchange_strong(found, encode(desired), order, nowhere);
    expected = decode(found);
    return swapped;
  }

 private:
  using Word = std::conditional_t<std::is_pointer_v<T>, void*, std::int64_t>;
  static constexpr rl::memory_order order = rl::mo_seq_cst;

  static Word encode(T value) { return Word(value); }  // Relacy cannot hold a pointer to const.
  static T decode(Word word) { return static_cast<T>(word); }

  rl::atomic<Word> word_;
};

template <class Native>
struct Mutex {
  void lock() { native.lock(nowhere); }
  void unlock() { native.unlock(nowhere); }

  Native native;
};

/// rl::condition_variable cannot tell a time-out from a notification, so this uses its base.
class Condition {
 public:
  using Lock = std::unique_lock<Mutex<rl::mutex>>;

  Condition() { native_.init(/*allow_spurious_wakeups=*/false, nowhere); }
  Condition(const Condition&) = delete;
  Condition& operator=(const Condition&) = delete;
  ~Condition() { native_.deinit(nowhere); }

  void notify_one() { native_.notify_one(nowhere); }
  void notify_all() { native_.notify_all(nowhere); }
  void wait(Lock& lock) { native_.wait(lock.mutex()->native, /*is_timed=*/false, nowhere); }

  std::cv_status wait_until(Lock& lock, std::chrono::nanoseconds /*deadline*/) {
    const auto reason = native_.wait(lock.mutex()->native, /*is_timed=*/true, nowhere);
    return reason == rl::sema_wakeup_reason_timeout ? std::cv_status::timeout
                                                    : std::cv_status::no_timeout;
  }

 private:
  rl::condvar<Condition> native_;
};

class Thread {
 public:
  Thread() = default;
  explicit Thread(std::function<void()> body) : id_(spare_slots--) {
    if (id_ == 0) rl::ctx().fail_test("", rl::test_result_inconsistent_test_suite, nowhere);
    handle_ = rl::ctx().create_thread(run, std::make_unique<Body>(std::move(body)).release());
  }
  Thread(Thread&& other) noexcept : id_(std::exchange(other.id_, 0)), handle_(other.handle_) {}
  Thread& operator=(Thread&& other) noexcept {
    id_ = std::exchange(other.id_, 0);
    handle_ = other.handle_;
    return *this;
  }
  ~Thread() = default;

  [[nodiscard]] bool joinable() const { return id_ != 0; }
  [[nodiscard]] int get_id() const { return joinable() ? id_ + 1 : 0; }
  void detach() { id_ = 0; }
  void join() {
    handle_->wait(/*try_wait=*/false, /*is_timed=*/false, nowhere);
    id_ = 0;
  }

  /// 0 is no thread.
  static int current_id() { return rl::ctx().current_thread() + 1; }

 private:
  using Body = std::function<void()>;

  static void* run(void* body) {
    (*std::unique_ptr<Body>(static_cast<Body*>(body)))();
    return nullptr;
  }

  int id_ = 0;  ///< Its slot. Relacy hands them out from the last down to 1.
  rl::win_waitable_object* handle_ = nullptr;
};

/// Each access is also one to a variable of Relacy's, which checks it for a race.
template <class T>
class Plain {
 public:
  [[nodiscard]] const T& read() const {
    shadow_(nowhere).load();
    return value_;
  }
  T& write() {
    shadow_(nowhere).store(0);
    return value_;
  }

 private:
  rl::var<int> shadow_{0};
  T value_{};
};

template <class T>
class Guarded : Plain<T> {
 public:
  template <class Native>
  explicit Guarded(const Mutex<Native>& /*guard*/) {}

  T& operator*() { return this->write(); }
  const T& operator*() const { return this->read(); }
  T* operator->() { return &this->write(); }
  const T* operator->() const { return &this->read(); }
};

struct StopToken {
  [[nodiscard]] bool stop_requested() const { return flag && flag->load(); }

  std::shared_ptr<Atomic<bool>> flag;
};

class StopSource {
 public:
  void request_stop() const { token_.flag->store(true); }
  [[nodiscard]] StopToken get_token() const { return token_; }

 private:
  StopToken token_{std::make_shared<Atomic<bool>>(false)};
};

struct Runtime {
  template <class T>
  using Atomic = stock::Atomic<T>;
  template <class T>
  using Guarded = stock::Guarded<T>;
  template <class T>
  using Plain = stock::Plain<T>;
  using Mutex = stock::Mutex<rl::mutex>;
  using RecursiveMutex = stock::Mutex<rl::recursive_mutex>;
  template <class M>
  using Lock = std::unique_lock<M>;
  using Condition = stock::Condition;
  using Thread = stock::Thread;
  using ThreadId = int;
  using StopSource = stock::StopSource;
  using StopToken = stock::StopToken;

  /// No program here submits a task that takes a token. One that did would fail to link.
  template <class Function>
  struct StopCallback {
    StopCallback(StopToken token, Function function);
  };

  /// Time stands still, and any timed wait may run out at any step.
  struct Clock {
    static std::chrono::steady_clock::time_point now() { return {}; }
  };
  using Deadline = std::chrono::nanoseconds;
  static Deadline deadline_after(std::chrono::nanoseconds wait) { return wait; }

  struct Gap {};
  static constexpr int looks_before_sleep = 0;
  static void pause() {}

  static ThreadId this_thread() { return Thread::current_id(); }
  static void name_this_thread(const std::string& /*name*/) {}
  static void note(const detail::Note& /*note*/) {}
};

static_assert(poolproof::Runtime<Runtime>);

}  // namespace poolproof::baseline::stock
