#include "generated.hpp"

#include <array>
#include <memory>
#include <random>
#include <utility>

#include "support.hpp"

namespace poolproof::checker::test {
namespace {

using model::Where;
using Code = std::vector<Instruction>;

constexpr int places = 48;

template <int place>
constexpr Where somewhere() {
  return Where::current();
}

template <int... place>
std::array<Where, places> all_places(std::integer_sequence<int, place...> /*unused*/) {
  return {somewhere<place>()...};
}

const std::array<Where, places> place_table = all_places(std::make_integer_sequence<int, places>());

/// Each program draws on a few themes, so that its threads have something to do with each other.
class Inventor {
 public:
  Inventor(std::uint32_t seed, Generated::Orders orders) : random_(seed) {
    using enum Op;
    const std::vector<std::vector<Op>> themes{
        {load, store, add, compare},
        {load, store, if_set, check},
        {locked, locked, guarded, load, store},
        {locked, try_locked, guarded},
        {wait, timed_wait, notify_one, notify_all},
        {timed_wait, notify_one, read_clock},
        {rest, rest, timed_wait, locked, notify_all},
        {read_plain, write_plain, locked, if_set, store},
        {use_object, use_object, free_object, if_set, store},
        {observe, peek, store, open_gate, await_gate},
        {count_up, count_down, count_down, count_down_and_up},
        {count_down, count_down, count_up, if_set, store, write_plain, finish},
        {request_stop, stop_callback},
        {spawn, add, finish},
        {spawn, spawn, join, load, store, use_object, free_object},
        {spin, store, locked}};
    if (orders == Generated::Orders::any) ops_ = {load, load, store, store, if_set, add, compare};
    for (std::size_t count = 1 + below(3); count > 0; --count) {
      const std::vector<Op>& theme = themes[below(themes.size())];
      ops_.insert(ops_.end(), theme.begin(), theme.end());
    }
  }

  std::size_t below(std::size_t count) { return random_() % count; }

  Code invent(std::size_t length, int depth) {
    Code code(length);
    for (Instruction& each : code) {
      each = {ops_[below(ops_.size())], below(3) == 0 ? 1 : 0, next_place_++ % places};
      if (each.op == Op::spawn && --spawns_left_ < 0) each.op = Op::locked;
      spins = spins || each.op == Op::spin;
      const bool nests = each.op >= Op::locked && each.op <= Op::spawn;
      if (nests && depth < 2 && next_place_ < 8)
        each.body = invent(1 + below(2 - depth), depth + 1);
    }
    return code;
  }

  bool spins = false;

 private:
  std::mt19937 random_;
  std::vector<Op> ops_;
  int next_place_ = 0;
  int spawns_left_ = 2;
};

class Interpreter {
 public:
  Interpreter() {
    for (const int which : {0, 0, 1, 1, 1}) counts_[which].up();
  }

  void run(const Code& code) {
    std::vector<Thread> children;
    for (const Instruction& each : code) {
      if (each.op == Op::spawn) {
        children.emplace_back([this, &each] { run(each.body); }, place_table[each.place]);
      } else if (each.op == Op::join) {
        if (!children.empty() && children.back().joinable())
          children.back().join(place_table[each.place]);
      } else {
        perform(each, place_table[each.place]);
      }
      if (each.fenced) fence(each.order, place_table[each.place]);
    }
    for (Thread& child : children) {
      if (child.joinable()) child.join();
    }
  }

  void record() const {
    std::string outcome = order_ + ":";
    for (int place = 0; place < places; ++place) {
      if (seen_[place] != 0)
        outcome += " " + std::to_string(place) + "=" + std::to_string(seen_[place]);
    }
    model::record_outcome(outcome);
  }

 private:
  // NOLINTNEXTLINE(readability-function-size): one line or so for each instruction
  void perform(const Instruction& each, Where where) {
    const std::memory_order order = each.order;
    Atomic<int>& atomic = atomics_[each.object];
    Count& count = counts_[each.object];
    RecursiveMutex& mutex = mutexes_[each.object];
    std::int64_t& seen = seen_[each.place];
    switch (int expected = 0; each.op) {
      case Op::load:
        return void(seen = atomic.load(order, where));
      case Op::store:
        return atomic.store(each.place % 3, order, where);
      case Op::add:
        return void(seen = atomic.fetch_add(1, order, where));
      case Op::compare:
        if (each.place % 2 == 1)
          return void(seen = int(atomic.compare_exchange_weak(expected, 5, order, where)));
        return void(seen = atomic.compare_exchange_strong(expected, 5, order, where) ? 1 : 0);
      case Op::peek:
        atomics_[1 - each.object].load(order, where);
        return void(seen = atomic.peek());
      case Op::count_up:
        return count.up(where);
      case Op::count_down:
      case Op::count_down_and_up:
        seen = count.down(where) ? 1 : 0;
        return each.op == Op::count_down ? void() : count.up(where);
      case Op::if_set:
        return atomic.load(order, where) != 0 ? run(each.body) : void();
      case Op::rest:
        if (model::current_thread() != 0) return;
        model::await_rest();
        return void(seen = 1 + int(model::offer_time_out()) + 2 * atomic.peek());
      case Op::check:
        return require(atomic.load(order, where) != 1);
      case Op::spin:
        while (atomic.load(order, where) == 0) continue;
        return;
      case Op::try_locked:
        if (!mutex.try_lock(where)) return void(seen = 1);
        run(each.body);
        return mutex.unlock(where);
      case Op::locked:
      case Op::guarded:
      case Op::wait:
      case Op::timed_wait:
        return perform_locked(each, where);
      case Op::notify_one:
        return condition_.notify_one(where);
      case Op::notify_all:
        return condition_.notify_all(where);
      case Op::read_plain:
        return void(seen = plain_.read());
      case Op::write_plain:
        return void(plain_.write() = each.place);
      case Op::use_object:
        return void(seen = address_->load(order, where));
      case Op::free_object:
        return freed_.exchange(true, order, where) ? void() : object_.reset();
      default:
        return perform_observed(each, where);
    }
  }

  void perform_locked(const Instruction& each, Where where) {
    const int which = each.op == Op::locked ? each.object : 0;
    Lock lock(mutexes_[which], where);
    std::int64_t& seen = seen_[each.place];
    if (each.op == Op::guarded) seen = ++*guarded_;
    if (each.op == Op::wait) condition_.wait(lock, where);
    const Deadline deadline = each.object == 0 ? soon : Deadline();
    if (each.op == Op::timed_wait) seen = int(condition_.wait_until(lock, deadline, where));
    run(each.body);
  }

  void perform_observed(const Instruction& each, Where where) {
    const auto note = [&] {
      model::observe();
      order_ += static_cast<char>('A' + each.place);
    };
    if (each.op == Op::request_stop) {
      seen_[each.place] = stop_.request_stop(where) ? 1 : 0;
    } else if (each.op == Op::stop_callback) {
      const auto act = [&] { seen_[each.place] = 1 + atomics_[0].fetch_add(1); };
      const StopCallback callback(stop_.get_token(), act, where);
    } else if (each.op == Op::await_gate) {
      model::await([&] { return gate_ || atomics_[1].peek() == 1; }, where);
    } else {
      Atomic<int>().load(std::memory_order_seq_cst, where);  // A step that nobody else can see.
    }
    if (each.op == Op::read_clock) seen_[each.place] = Clock::now().time_since_epoch().count();
    if (each.op == Op::observe || each.op == Op::open_gate || each.op == Op::finish) note();
    if (each.op == Op::open_gate) gate_ = !gate_;
    if (each.op != Op::finish) return;
    model::record_outcome(order_);
    model::finish();
  }

  std::array<Atomic<int>, 2> atomics_;
  std::array<Count, 2> counts_;
  std::array<RecursiveMutex, 2> mutexes_;
  Guarded<int> guarded_{mutexes_[0]};
  Condition condition_;
  Plain<int> plain_;
  std::unique_ptr<Atomic<int>> object_ = std::make_unique<Atomic<int>>();
  Atomic<int>* address_ = object_.get();
  Atomic<bool> freed_;
  StopSource stop_;
  bool gate_ = false;
  std::string order_;
  std::array<std::int64_t, places> seen_{};
};

void weaken(Code& code, std::mt19937& random) {
  using enum std::memory_order;
  for (Instruction& each : code) {
    each.order = std::array{relaxed, relaxed, acq_rel, seq_cst}[random() % 4];
    each.fenced = each.order != relaxed && random() % 3 == 0;
    weaken(each.body, random);
  }
}

std::string describe_code(const Code& code) {
  std::string text = "{";
  for (const Instruction& each : code) {
    text += " op" + std::to_string(int(each.op)) + "(" + std::to_string(each.object) + ")@" +
            std::to_string(each.place) + "/" + std::to_string(int(each.order)) +
            (each.fenced ? "F" : "") + (each.body.empty() ? "" : describe_code(each.body));
  }
  return text + " }";
}

}  // namespace

Generated::Generated(std::uint32_t seed, Orders orders) {
  Inventor inventor(seed, orders);
  threads.resize(2 + inventor.below(2));
  for (Code& code : threads) code = inventor.invent(1 + inventor.below(5 - threads.size()), 0);
  spins = inventor.spins;
  if (orders == Orders::seq_cst) return;
  std::mt19937 random(seed);
  if (seed % 16 != 0) threads.resize(2);
  // Each thread begins with a store, and ends with a load of the other atomic.
  for (int each = 0; each < std::ssize(threads); ++each) {
    threads[each].insert(threads[each].begin(), {Op::store, each % 2, places - 1 - 3 * each});
    threads[each].push_back({Op::load, 1 - each % 2, places - 2 - 3 * each});
    weaken(threads[each], random);
  }
}

void Generated::run() const {
  Interpreter interpreter;
  std::vector<Thread> others;
  for (std::size_t index = 1; index < threads.size(); ++index) {
    others.emplace_back([&, index] { interpreter.run(threads[index]); });
  }
  interpreter.run(threads[0]);
  for (Thread& other : others) other.join();
  interpreter.record();
}

std::string Generated::describe() const {
  std::string text;
  for (const Code& code : threads) text += describe_code(code) + "\n";
  return text;
}

}  // namespace poolproof::checker::test
