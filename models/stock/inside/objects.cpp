// Atomics, variables, mutexes and conditions. An operation lets Relacy switch threads, checks that
// its object is still there, and is then Relacy's own, with no second chance to switch.
#include "stock/inside/relacy.hpp"

#include <new>
#include <variant>

namespace poolproof::stock {

using checker::Action;
using checker::Operation;

/// One of Relacy's objects. No cell is used twice in an execution, so a stale handle shows.
struct Cell {
  /// It starts as 0, by no thread's store, which would order memory. So it holds value - origin.
  using Atomic = rl::generic_atomic<Word, /*strong_init=*/true>;
  using Variable = rl::var<int>;

  /// rl::condition_variable does not say whether a wait timed out, and its base does.
  struct Condition : rl::condvar<Condition> {
    Condition() { init(/*allow_spurious_wakeups=*/true, nowhere); }
    Condition(const Condition&) = delete;
    ~Condition() { deinit(nowhere); }
  };

  /// A cell is never destroyed: an execution may end with its objects in use.
  static Cell& at(std::uint32_t index) {
    alignas(Cell) static std::array<std::byte, sizeof(Cell) * limit> bytes;
    return static_cast<Cell*>(static_cast<void*>(bytes.data()))[index];
  }

  static Cell* find(const Object& object) {
    const bool known = object.index_ < execution().objects && at(object.index_).handle == &object;
    return known ? &at(object.index_) : nullptr;
  }

  static Cell& of(const Object& object) { return checked(find(object)); }

  static Cell& checked(Cell* cell) {
    if (cell != nullptr && cell->is_alive()) return *cell;
    fail("data-race", "An atomic, a mutex, a condition or data is used after it is destroyed.");
  }

  [[nodiscard]] bool is_alive() const { return !std::holds_alternative<std::monostate>(native); }
  [[nodiscard]] Word value() const {
    const Atomic* atomic = std::get_if<Atomic>(&native);
    return origin + (atomic != nullptr ? atomic->debug_value() : 0);
  }

  static constexpr std::uint32_t limit = 4096;

  const Object* handle = nullptr;
  Word origin = 0;
  void (*watcher)(const Operation&) = nullptr;
  bool compares = true;
  std::variant<std::monostate, Atomic, Variable, rl::mutex, rl::recursive_mutex, Condition> native;
};

namespace {

constexpr rl::memory_order seq_cst = rl::mo_seq_cst;

/// One operation on one object.
class Step {
 public:
  [[gnu::always_inline]] Step(const Object& object, Where where)
      : cell(begin(object, where)), where_(where) {}

  template <class Native>
  Native& as() {
    return std::get<Native>(cell.native);
  }

  void lock() {
    auto* plain = std::get_if<rl::mutex>(&cell.native);
    plain != nullptr ? plain->lock(nowhere) : as<rl::recursive_mutex>().lock(nowhere);
    Cell::checked(&cell);  // It may have blocked.
  }
  void unlock() {
    auto* plain = std::get_if<rl::mutex>(&cell.native);
    plain != nullptr ? plain->unlock(nowhere) : as<rl::recursive_mutex>().unlock(nowhere);
  }

  /// Returns the value that an atomic had.
  Word report(Action action, bool succeeded = true) const {
    if (cell.watcher != nullptr || Session::current().is_replay()) tell(action, succeeded);
    return before_;
  }

  Cell& cell;

 private:
  void tell(Action action, bool succeeded) const {
    const Operation operation{.action = action,
                              .thread = execution().running,
                              .object = cell.handle,
                              .before = before_,
                              .after = cell.value(),
                              .succeeded = succeeded,
                              .where = where_};
    Session::current().tell(operation);
    if (cell.watcher != nullptr) cell.watcher(operation);
  }

  static Cell& begin(const Object& object, Where where) {
    Cell* const found = Cell::find(object);
    begin_step(where);
    return Cell::checked(found);
  }

  const Where where_;
  const Word before_ = cell.value();
  const rl::preemption_disabler no_switch_{rl::ctx()};
};

/// The mutex of a wait. Relacy's condition unlocks it, parks the thread, and locks it again.
struct WaitersMutex {
  void unlock(rl::debug_info_param /*info*/) const {
    Step(mutex, where).unlock();
    Cell::checked(&condition);
    tell(Action::wait);
  }

  void lock(rl::debug_info_param /*info*/) const {
    const rl::unpark_reason reason = rl::ctx().threadx_->unpark_reason_;
    if (reason == rl::unpark_reason_timeout) {
      ++execution().time_outs;
      tell(Action::time_out);
    }
    Step(mutex, where).lock();
    tell(Action::wake, reason != rl::unpark_reason_spurious);
  }

  void tell(Action action, bool succeeded = true) const {
    Session::current().tell({.action = action,
                             .thread = execution().running,
                             .object = condition.handle,
                             .succeeded = succeeded,
                             .where = where});
  }

  Cell& condition;
  const Object& mutex;
  Where where;
};

}  // namespace

Object::Object(Kind kind, Word value) : index_(execution().objects) {
  if (index_ == Cell::limit) hit_limit("the limit of 4,096 objects");
  ++execution().objects;
  auto& native = (::new (&Cell::at(index_)) Cell{.handle = this, .origin = value})->native;
  if (kind == Kind::atomic) native.emplace<Cell::Atomic>();
  if (kind == Kind::variable) native.emplace<Cell::Variable>();
  if (kind == Kind::mutex) native.emplace<rl::mutex>();
  if (kind == Kind::recursive_mutex) native.emplace<rl::recursive_mutex>();
  if (kind == Kind::condition) native.emplace<Cell::Condition>();
}

Object::~Object() {
  Cell& cell = Cell::of(*this);
  cell.origin = cell.value();
  cell.native.emplace<std::monostate>();
}

bool Object::is_alive() const {
  const Cell* cell = Cell::find(*this);
  return cell != nullptr && cell->is_alive();
}

Word peek(const Object& atomic) {
  const Cell* cell = Cell::find(atomic);
  return cell != nullptr ? cell->value() : 0;
}

void watch(const Object& atomic, void (*watcher)(const Operation&)) {
  Cell::of(atomic).watcher = watcher;
}

void stop_comparing(const Object& atomic) { Cell::of(atomic).compares = false; }

Word load(const Object& atomic, Where where) {
  Step step(atomic, where);
  const Word found = step.as<Cell::Atomic>().load(seq_cst, nowhere) + step.cell.origin;
  step.report(Action::load);
  return found;
}

void store(Object& atomic, Word value, Where where) {
  Step step(atomic, where);
  step.as<Cell::Atomic>().store(value - step.cell.origin, seq_cst, nowhere);
  step.report(Action::store);
}

Word exchange(Object& atomic, Word value, Where where) {
  Step step(atomic, where);
  step.as<Cell::Atomic>().exchange(value - step.cell.origin, seq_cst, nowhere);
  return step.report(Action::modify);
}

Word fetch_add(Object& atomic, Word value, Where where) {
  Step step(atomic, where);
  step.as<Cell::Atomic>().fetch_add(value, seq_cst, nowhere);
  return step.report(Action::modify);
}

bool compare_exchange(Object& atomic, Word& expected, Word desired, Where where) {
  if (!Cell::of(atomic).compares) {
    store(atomic, desired, where);
    return true;
  }
  Step step(atomic, where);
  const Word origin = step.cell.origin;
  Word compared = expected - origin;
  const bool swapped =
      step.as<Cell::Atomic>().compare_exchange_strong(compared, desired - origin, seq_cst, nowhere);
  expected = step.report(Action::compare, swapped);
  return swapped;
}

void access(const Object& variable, Action action, Where where) {
  execution().place = where;
  auto& native = std::get<Cell::Variable>(Cell::of(variable).native);
  if (action == Action::write) return native(nowhere).store(0);
  native(nowhere).load();
}

void lock(Object& mutex, Where where) {
  Step step(mutex, where);
  step.lock();
  step.report(Action::lock);
}

void unlock(Object& mutex, Where where) {
  Step step(mutex, where);
  step.unlock();
  step.report(Action::unlock);
}

void notify(Object& condition, Action one_or_all, Where where) {
  Step step(condition, where);
  auto& native = step.as<Cell::Condition>();
  one_or_all == Action::notify_one ? native.notify_one(nowhere) : native.notify_all(nowhere);
  step.report(one_or_all);
}

bool wait(Object& condition, Object& mutex, Patience patience, Where where) {
  WaitersMutex held{Cell::of(condition), mutex, where};
  auto& native = std::get<Cell::Condition>(held.condition.native);
  return native.wait(held, patience == Patience::timed, nowhere) == rl::sema_wakeup_reason_timeout;
}

}  // namespace poolproof::stock
