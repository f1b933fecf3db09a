#include <algorithm>
#include <exception>
#include <memory>
#include <optional>
#include <stdexcept>
#include <thread>
#include <vector>

#include "pool/scenario/property.hpp"
#include "soak/watch.hpp"

namespace poolproof::soak {
namespace {

namespace fact = scenario::fact;
using scenario::Cue;
using scenario::StepResult;
using scenario::Verb;
using Micros = std::chrono::microseconds;

struct MixedTaskError : std::exception {};
struct NoThread : std::exception {};

/// How one round differs from the next. Each `odds` is of one thing in so many, or 0 for never.
struct Recipe {
  explicit Recipe(Dice& dice)
      : clients(1 + dice.below(4)),
        calls(dice.one_of({2, 2, 4, 8, 16, 64, 512, 4096})),
        // Whatever starts a thread or sleeps is rare in a long round, or it would take all the
        // time.
        rare(std::max(2, calls / 4)),
        jitter_odds(dice.one_of({4, 16, 64}) * rare),
        throw_odds(dice.one_of({0, rare})),
        no_thread_odds(dice.one_of({0, 0, 0, 3})),
        resize_odds(dice.one_of({0, rare})),
        shutdown_odds(dice.one_of({0, calls * clients})),
        future_odds(dice.one_of({0, 2, 16})) {}

  int clients;
  int calls;  ///< Of each client.
  int rare;
  int jitter_odds;
  int throw_odds;
  int no_thread_odds;
  int resize_odds;
  int shutdown_odds;
  int future_odds;
};

bool happens(Dice& dice, int odds) { return odds != 0 && dice.one_in(odds); }

/// What a task shares with its submitter. Only the pool orders their accesses to the plain data.
struct Parcel {
  std::size_t question = 0;
  std::size_t answer = 0;
  Pool::Future<std::size_t> future;
  bool throws = false;
};

class Mix {
 public:
  Mix(Variant variant, std::uint64_t seed, Plant plant, Log& log)
      : dice_(seed),
        recipe_(dice_),
        policy_(static_cast<Rejection>(dice_.below(4))),
        plant_(plant),
        log_(log),
        parcels_(static_cast<std::size_t>(recipe_.clients) * recipe_.calls),
        judge_(parcels_.size(), policy_, log.reporter()) {
    JitterRuntime::judge = &judge_;
    set_jitter(dice_.next(), recipe_.jitter_odds);
    make_pool(variant);
  }

  void run() {
    std::vector<std::jthread> clients;
    clients.reserve(recipe_.clients);
    for (int i = 0; i < recipe_.clients; ++i)
      clients.emplace_back(&Mix::client, this, i, dice_.next());
    clients.clear();
    if (dice_.one_in(2)) {  // Otherwise the destructor races the workers.
      judge_rest();
      pool_->shutdown();
      judge_rest();
    }
    pool_.reset();
    for (std::size_t task = 0; task < parcels_.size(); ++task) judge_future(task);
    judge_.judge_fates();
    log_.tasks += parcels_.size();
  }

 private:
  void make_pool(Variant variant) {
    Pool::Options options{.core = dice_.below(3),
                          .keep_alive = Micros(recipe_.rare * dice_.one_of({1, 10, 100})),
                          .core_timeout = dice_.one_in(4),
                          .rejection = policy_,
                          .variant = variant,
                          .renewal_delay = Micros(10)};
    options.max = std::max<std::int64_t>(1, options.core + dice_.below(3));
    if (dice_.one_in(2)) options.queue_capacity = dice_.one_of({0, 1, recipe_.rare, recipe_.calls});
    if (options.queue_capacity == 0 && variant.threads_first()) options.queue_capacity = 1;
    if (options.queue_capacity != 0 && dice_.one_in(4)) options.queue_order = QueueOrder::priority;
    options.on_terminated = [this] { judge_.hear({Cue::Kind::terminated}); };
    // The capture goes when the pool's state does.
    const std::shared_ptr<Log> alive(&log_, [](Log* log) { log->watch(nullptr); });
    options.on_error = [alive](const std::exception_ptr&) {};
    pool_.emplace(std::move(options));
    Inspector::watch(*pool_, log_);
    if (recipe_.no_thread_odds != 0) pool_->set_thread_factory([this] { return plan_thread(); });
  }

  std::optional<BasicThreadPlan<JitterRuntime>> plan_thread() {
    Dice dice(threads_asked_.fetch_add(1, std::memory_order_relaxed));
    if (!happens(dice, recipe_.no_thread_odds)) return BasicThreadPlan<JitterRuntime>{};
    if (dice.one_in(2)) return std::nullopt;
    return {{.start = [](const auto& /*body*/) -> std::thread { throw NoThread(); }}};
  }

  void client(int number, std::uint64_t seed) {
    Dice dice(seed);
    const std::size_t first = static_cast<std::size_t>(number) * recipe_.calls;
    for (std::size_t task = first; task < first + recipe_.calls; ++task) {
      JitterRuntime::submitting = task;
      const TaskId id = give(task, dice);
      JitterRuntime::submitting.reset();
      if (plant_ == Plant::race) ++unguarded_;
      if (parcels_[task].future.valid() && dice.one_in(4)) cancel(task, dice);
      if (id != TaskId::none && dice.one_in(4 * recipe_.rare)) pool_->remove(id);
      if (happens(dice, recipe_.resize_odds)) resize(dice);
      if (happens(dice, recipe_.shutdown_odds)) shut_down(dice);
    }
  }

  TaskId give(std::size_t task, Dice& dice) {
    Parcel& parcel = parcels_[task];
    parcel.question = task;
    parcel.throws = happens(dice, recipe_.throw_odds);
    const auto body = [this, task](const std::stop_token& token) { return run_task(task, token); };
    const TaskOptions options{dice.below(3), scenario::tag_of(task)};
    const Timeout wait = Micros(dice.one_in(4 * recipe_.rare) ? 50 : 0);
    TaskId id = TaskId::none;
    StepResult result = StepResult::done;
    try {
      if (happens(dice, recipe_.future_odds)) {
        parcel.future = pool_->submit_for(wait, body, options);
        id = parcel.future.id();
      } else {
        id = pool_->execute_for(wait, {body, options});
      }
    } catch (const RejectedExecution&) {
      result = StepResult::refused;
    } catch (const NoThread&) {
      result = StepResult::no_thread;
    } catch (const MixedTaskError&) {
      result = StepResult::threw;  // Its caller has run it.
    }
    const scenario::PlannedStep step{{Verb::execute}, task};
    judge_.hear({Cue::Kind::step_end, &step, result});
    return id;
  }

  std::size_t run_task(std::size_t task, const std::stop_token& token) {
    if (plant_ == Plant::race) ++unguarded_;
    while (plant_ == Plant::hang) std::this_thread::yield();
    const auto runner =
        JitterRuntime::submitting ? scenario::Runner::caller : scenario::Runner::worker;
    const bool unheard = plant_ == Plant::loss && task == 0;
    if (!unheard) judge_.hear({.kind = Cue::Kind::task_begin, .task = task, .runner = runner});
    jitter();
    if (token.stop_requested()) judge_.judge_stop_request(task);
    if (!unheard) judge_.hear({.kind = Cue::Kind::task_end, .task = task});
    Parcel& parcel = parcels_[task];
    if (parcel.throws) throw MixedTaskError();
    return parcel.answer = parcel.question + 1;
  }

  void cancel(std::size_t task, Dice& dice) {
    judge_.record(task, fact::may_stop);
    if (parcels_[task].future.cancel()) judge_.record(task, fact::cancelled);
    if (dice.one_in(recipe_.rare)) pool_->purge();
  }

  void resize(Dice& dice) {
    try {
      const int call = dice.below(8);
      if (call < 2) pool_->set_core_size(dice.below(4));
      if (call == 2 || call == 3) pool_->set_max_size(1 + dice.below(4));
      if (call == 4) pool_->allow_core_timeout(dice.one_in(2));
      if (call == 5) pool_->set_keep_alive(Micros(recipe_.rare * dice.below(20)));
      if (call == 6) pool_->prestart_all_core_threads();
      if (call == 7 && pool_->variant().threads_first()) pool_->renew_threads();
    } catch (const std::invalid_argument&) {  // NOLINT(*-empty-catch): the value was random
    } catch (const NoThread&) {               // NOLINT(*-empty-catch): the judge has heard
    }
  }

  void shut_down(Dice& dice) {
    if (dice.one_in(2)) return pool_->shutdown();
    const scenario::PlannedStep step{{Verb::shutdown_now}};
    judge_.hear({Cue::Kind::step_begin, &step});
    for (const Pool::Task& task : pool_->shutdown_now()) {
      judge_.record(scenario::task_of(task.tag()), fact::let_go);
    }
  }

  void judge_rest() {
    scenario::Rest rest;
    when_calm([&] { rest = rest_of(*pool_); });
    judge_.judge_rest(rest);
  }

  void judge_future(std::size_t task) {
    Parcel& parcel = parcels_[task];
    if (!parcel.future.valid()) return;
    const bool delivers = judge_.knows(task, fact::started) && !judge_.knows(task, fact::cancelled);
    bool right = false;
    try {
      right = parcel.future.is_ready() && parcel.future.get() == task + 1 &&
              parcel.answer == task + 1 && delivers;
    } catch (const MixedTaskError&) {
      right = delivers && parcel.throws;
    } catch (const TaskDropped&) {
      right = !delivers;
    }
    if (right) return;
    log_.violate(scenario::property::futures_resolve,
                 fmt::format("The future of task {} does not say what became of it.", task + 1));
  }

  Dice dice_;
  const Recipe recipe_;
  const Rejection policy_;
  const Plant plant_;
  Log& log_;
  std::vector<Parcel> parcels_;
  scenario::Judge judge_;
  std::atomic<std::uint64_t> threads_asked_{dice_.next()};
  std::uint64_t unguarded_ = 0;
  std::optional<Pool> pool_;
};

}  // namespace

void mix_round(Variant variant, std::uint64_t seed, Plant plant, Log& log) {
  Mix(variant, seed, plant, log).run();
}

}  // namespace poolproof::soak
