#include "lookalikes.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <random>

namespace poolproof::checker::test {
namespace {

class Troupe {
 public:
  explicit Troupe(const Lookalikes& program) : program_(program) {}

  void play() {
    std::vector<NamelessThread> threads;
    for (int index = 0; index < program_.threads; ++index) {
      using enum Lookalikes::Secret;
      auto own = std::make_shared<Own>();
      own->secret = program_.secret == on_the_heap ? index % 2 : 0;
      if (index == 0 && uses(Op::meddle)) first_ = own;
      const int secret = program_.secret == on_the_stack ? index % 2 : 0;
      threads.emplace_back([this, own, secret] { act(*own, secret); });
    }
    for (NamelessThread& thread : threads) thread.join();
    std::ranges::sort(seen_);
    model::record_outcome(testing::PrintToString(seen_) + std::to_string(shared_.load()));
  }

 private:
  using Op = Lookalikes::Op;

  struct Own {
    Atomic<int> atomic;
    Mutex mutex;
    int secret = 0;
  };

  struct Node {
    std::unique_ptr<Node> next;
    int value;
  };

  bool uses(Op op) const { return std::ranges::count(program_.code, op) != 0; }

  void act(Own& own, int secret) {
    own.atomic.load();  // Its first operation makes this its home.
    int seen = 0;
    for (const Op op : program_.code) seen = 8 * seen + perform(op, own, 1 + secret + own.secret);
    const Lock lock(results_mutex_);
    seen_.insert(std::ranges::lower_bound(seen_, seen), seen);
  }

  int perform(Op op, Own& own, int amount) {
    switch (int expected = 0; op) {
      case Op::load:
        return shared_.load();
      case Op::add:
        shared_.fetch_add(amount);
        return 0;
      case Op::compare:
        return shared_.compare_exchange_strong(expected, amount) ? 1 : 0;
      case Op::hold:
        if (!mutex_.try_lock()) return 1;
        shared_.fetch_add(amount);
        mutex_.unlock();
        return 0;
      case Op::own_lock: {
        const Lock lock(own.mutex);
        other_.store(other_.load() + amount);
        return other_.load();
      }
      case Op::own_load:
        return own.atomic.load();
      case Op::own_add:
        return own.atomic.fetch_add(amount);
      case Op::meddle:
        return first_->atomic.fetch_add(2);
      case Op::notify:
        condition_.notify_one();
        return 0;
      case Op::write_plain:
        if (shared_.fetch_add(1) == 0) plain_.write() = amount;
        return 0;
      case Op::read_plain:
        return other_.fetch_add(1) == 1 ? plain_.read() : 0;
      case Op::spawn:
        NamelessThread([this, amount] { shared_.fetch_add(amount); }).join();
        return 0;
      case Op::tell_number:
        return model::current_thread() * shared_.load();
      case Op::spin:
        while (shared_.load() == 1) continue;
        return 0;
      default:
        return perform_locked(op, amount);
    }
  }

  int perform_locked(Op op, int amount) {
    Lock lock(mutex_);
    if (op == Op::wait) return int(condition_.wait_until(lock, soon));
    if (op == Op::count_under_lock) return count_ += amount;
    if (op == Op::claim) {
      const NamelessId self = NamelessId::of_this_thread();
      return std::exchange(claimant_, self) == self ? 1 : 0;
    }
    if (op == Op::push) list_ = std::make_unique<Node>(Node{std::move(list_), amount + count_});
    if (op == Op::push || list_ == nullptr) return 0;
    const int value = list_->value;
    list_ = std::move(list_->next);
    return value;
  }

  const Lookalikes& program_;
  Atomic<int> shared_;
  Atomic<int> other_;
  Plain<int> plain_;
  Mutex mutex_;
  Condition condition_;
  int count_ = 0;
  NamelessId claimant_;
  std::unique_ptr<Node> list_;
  std::shared_ptr<Own> first_;
  Mutex results_mutex_;
  std::vector<int> seen_;
};

}  // namespace

Lookalikes::Lookalikes(std::uint32_t seed)
    : threads(seed % 4 == 0 ? 3 : 2), secret(Secret(seed % 3)) {
  using enum Op;
  const std::vector<std::vector<Op>> themes{{load, add, compare},
                                            {count_under_lock, hold, load},
                                            {own_lock, load},
                                            {push, push, pop, count_under_lock},
                                            {own_load, own_add, meddle},
                                            {wait, notify},
                                            {write_plain, read_plain, count_under_lock},
                                            {claim, claim, add},
                                            {spawn, load},
                                            {tell_number, add, compare},
                                            {spin, add, compare}};
  std::mt19937 random(seed);
  const std::array chosen{random() % themes.size(), random() % themes.size()};
  code.resize(threads == 3 ? 2 : 4);
  for (Op& op : code) {
    const std::vector<Op>& theme = themes[chosen.at(random() % 3 / 2)];
    op = theme[random() % theme.size()];
    if (op == spawn && std::ranges::count(code, spawn) > 1) op = add;
  }
}

void Lookalikes::run() const { Troupe(*this).play(); }

std::string Lookalikes::describe() const {
  std::string text =
      std::to_string(threads) + " threads, secret " + std::to_string(int(secret)) + ":";
  for (const Op op : code) text += " op" + std::to_string(int(op));
  return text;
}

}  // namespace poolproof::checker::test
