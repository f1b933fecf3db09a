// Random sequences of calls on the pool that ships, compared with the model at every rest.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>
#include <rapidcheck/state.h>

#include <array>
#include <chrono>
#include <condition_variable>
#include <map>
#include <mutex>
#include <stdexcept>
#include <thread>

#include <poolproof/thread_pool.hpp>

#include "properties/model.hpp"
#include "soak/rest.hpp"

namespace poolproof::properties {
namespace {

constexpr std::chrono::hours long_keep_alive{1};

enum class Ending : std::uint8_t { returns, throws };

/// The pool, and the tasks that are running in it.
class Subject {
 public:
  Subject(const Model& model, Variant variant)
      : pool({.core = model.core,
              .max = model.max,
              .keep_alive = long_keep_alive,
              .queue_capacity = model.capacity,
              .core_timeout = model.core_timeout,
              .rejection = model.rejection,
              .variant = variant,
              .on_error = [](const std::exception_ptr&) {}}) {}
  Subject(const Subject&) = delete;
  Subject& operator=(const Subject&) = delete;
  ~Subject() { pool.shutdown_now(); }

  Reception execute(int task) {
    reception_ = Reception::returned;
    try {
      ids_[task] = pool.execute([this, task](const std::stop_token& stop) { run(task, stop); },
                                {.tag = static_cast<std::uint32_t>(task)});
    } catch (const RejectedExecution&) {
      return Reception::refused;
    }
    return reception_;
  }

  bool remove(int task) { return pool.remove(ids_[task]); }

  void finish(int task, Ending ending) {
    const std::lock_guard lock(mutex_);
    endings_[task] = ending;
    changed_.notify_all();
  }

  /// Time-outs are not rest, so this waits for the size expected, but not for ever.
  void expire(int expected_size) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(30);
    pool.set_keep_alive(std::chrono::nanoseconds(1));
    soak::at_rest([&] {
      return pool.pool_size() <= expected_size || std::chrono::steady_clock::now() > deadline;
    });
    pool.set_keep_alive(long_keep_alive);
  }

  void require_equal(const Model& model) {
    soak::at_rest([] { return true; });
    RC_ASSERT(pool.stats() == model.stats());
    RC_ASSERT(pool.is_shutdown() == model.shut_down);
    RC_ASSERT(pool.is_terminated() == model.is_terminated());
    const std::lock_guard lock(mutex_);
    RC_ASSERT(running_ == model.running);
  }

 private:
  void run(int task, const std::stop_token& stop) {
    if (std::this_thread::get_id() == caller_) {
      reception_ = Reception::run_by_caller;
      return;
    }
    std::unique_lock lock(mutex_);
    running_.insert(task);
    changed_.wait(lock, stop, [&] { return endings_.contains(task); });
    running_.erase(task);
    if (endings_[task] == Ending::throws) throw std::runtime_error("as asked");
  }

  const std::thread::id caller_ = std::this_thread::get_id();
  Reception reception_ = Reception::returned;
  std::map<int, TaskId> ids_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::map<int, Ending> endings_;
  std::set<int> running_;

 public:
  ThreadPool pool;  ///< Last, so that its threads end first.
};

int up_to(int most) { return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0, most + 1)); }

template <class Setter>
bool accepts(Setter setter) {
  try {
    setter();
    return true;
  } catch (const std::invalid_argument&) {
    return false;
  }
}

/// One call, made on the model and, if `real` is not null, on the pool.
struct Call {
  const char* name;
  int weight;
  void (*make)(Model& model, Subject* real, int number);
};

template <Ending ending>
void end_task(Model& model, Subject* real, int number) {
  RC_PRE(!model.running.empty());
  const int task = *std::next(model.running.begin(), number % std::ssize(model.running));
  model.finish(task);
  if (real != nullptr) real->finish(task, ending);
}

constexpr auto calls = std::to_array<Call>({
    {"execute", 36,
     [](Model& model, Subject* real, int) {
       const int task = model.next_task;
       const Reception expected = model.execute();
       if (real != nullptr) RC_ASSERT(real->execute(task) == expected);
     }},
    {"end a task", 16, end_task<Ending::returns>},
    {"make a task throw", 6, end_task<Ending::throws>},
    {"remove a recent task", 4,
     [](Model& model, Subject* real, int number) {
       const int task = model.next_task - 1 - number;
       const bool queued = std::erase(model.queue, task) > 0;
       if (real != nullptr) RC_ASSERT(real->remove(task) == queued);
     }},
    {"set core", 6,
     [](Model& model, Subject* real, int size) {
       const bool valid = size <= model.max;
       if (valid) model.core = size;
       if (real != nullptr) RC_ASSERT(accepts([&] { real->pool.set_core_size(size); }) == valid);
     }},
    {"set max", 6,
     [](Model& model, Subject* real, int size) {
       const bool valid = size >= std::max(model.core, 1);
       if (valid) model.max = size;
       if (real != nullptr) RC_ASSERT(accepts([&] { real->pool.set_max_size(size); }) == valid);
     }},
    {"set core time-out", 2,
     [](Model& model, Subject* real, int number) {
       model.core_timeout = number % 2 == 1;
       if (real != nullptr) real->pool.allow_core_timeout(model.core_timeout);
     }},
    {"prestart", 2,
     [](Model& model, Subject* real, int) {
       model.prestart();
       if (real != nullptr) real->pool.prestart_all_core_threads();
     }},
    {"expire", 6,
     [](Model& model, Subject* real, int) {
       model.expire();
       if (real != nullptr) real->expire(model.workers);
     }},
    {"shut down", 1,
     [](Model& model, Subject* real, int) {
       model.shut_down = true;
       if (real != nullptr) real->pool.shutdown();
     }},
    {"shut down now", 1,
     [](Model& model, Subject* real, int) {
       const std::deque<int> expected = model.shut_down_now();
       if (real == nullptr) return;
       std::deque<int> unrun;
       for (const auto& task : real->pool.shutdown_now())
         unrun.push_back(static_cast<int>(task.tag()));
       RC_ASSERT(unrun == expected);
     }},
});

class Command : public rc::state::Command<Model, Subject> {
 public:
  Command() {
    std::vector<const Call*> urn;
    for (const Call& call : calls) urn.insert(urn.end(), call.weight, &call);
    call_ = urn.at(up_to(static_cast<int>(urn.size()) - 1));
  }

  void checkPreconditions(const Model& before) const override { after(before, nullptr); }
  void apply(Model& model) const override { model = after(model, nullptr); }
  void run(const Model& before, Subject& real) const override {
    real.require_equal(after(before, &real));
  }
  void show(std::ostream& out) const override { out << call_->name << " (" << number_ << ')'; }

 private:
  Model after(Model model, Subject* real) const {
    call_->make(model, real, number_);
    model.come_to_rest();
    return model;
  }

  const Call* call_;
  int number_ = up_to(4);
};

void require_like_model(Variant variant) {
  Model model{.threads_first = variant.threads_first(), .core = up_to(2)};
  model.max = std::max(1, model.core + up_to(2));
  if (up_to(2) > 0) model.capacity = std::max(up_to(2), model.threads_first ? 1 : 0);
  model.rejection = static_cast<Rejection>(up_to(3));
  model.core_timeout = up_to(3) == 3;
  if (model.threads_first) model.prestart();
  Subject real(model, variant);
  real.require_equal(model);
  rc::state::check(model, real, rc::state::gen::execOneOfWithArgs<Command>());
}

RC_GTEST_PROP(StateMachine, QueueFirstPoolFollowsTheModel, ()) {
  require_like_model(Variant::jdk_hardened);
}

RC_GTEST_PROP(StateMachine, ThreadsFirstPoolFollowsTheModel, ()) {
  require_like_model(Variant::tomcat_hardened);
}

}  // namespace
}  // namespace poolproof::properties
