// The pool's code as steps: one for each outcome of each access to ctl, the submitted count, the
// main lock or the queue. The functions carry the names of those in core/include/poolproof/detail,
// and each steps_*.cpp reads beside the header of the same name.
//
// A location records which tests a thread's copy of ctl has passed, but not the copy. So a
// compare-and-set may always fail, and succeeds only if those tests hold of the present value.
// What keeps such a loop from going round for ever is an allowance, which the step spends.
#pragma once

#include <array>
#include <string>

#include "model/row.hpp"

namespace poolproof::proofs {

class Steps {
 public:
  explicit Steps(Table& table) : table_(table) {}
  void write();

 private:
  /// What add_worker is given to run first.
  enum class First : std::uint8_t { task, null };
  enum class Limit : std::uint8_t { core, max };
  /// Whether the thread holds the main lock already.
  enum class Entry : std::uint8_t { unlocked, reentrant };

  // steps_algorithm.cpp
  void execute();
  void execute_beyond_core(const std::string& mark, const std::string& refusal);
  void recheck_queued();
  void recheck_width(const Row& load);
  void run_task();
  void get_task();
  void take();
  void process_worker_exit();
  void needs_replacement(const Row& load);
  void try_terminate(const std::string& name, Entry entry, const Next& done);

  // steps_add_worker.cpp
  void add_worker();
  void reserve_worker(First first, Limit limit);
  void start_worker(First first);
  void add_worker_failed();
  static std::string add_worker_name(First first);
  static Next call_add_worker(const std::string& caller, First first, Limit limit);

  // steps_submission.cpp
  void submit();
  void offer(const std::string& name, const Next& grow);
  [[nodiscard]] Next begin_offer(const std::string& name) const;
  void push(const std::string& from, const Next& taken, const Row& full, const Next& no_room);
  void admit(const std::string& answer, const Next& give_up);
  void is_at_max();
  void force();
  void reject();
  void evict_head();
  [[nodiscard]] Next after_refusal(const std::string& answer) const;
  [[nodiscard]] Next without_queue(const std::string& answer) const;
  [[nodiscard]] Next begin_round() const;
  [[nodiscard]] Next begin_reject() const;
  [[nodiscard]] Next settle(const std::string& purpose, const Next& next) const;
  [[nodiscard]] Next settle_after_policy(const std::string& purpose, const Next& next) const;
  void give_up_task(const Row& row) const;

  /// Tomcat's order: the rejection policy first, and force if that throws.
  [[nodiscard]] bool forces() const { return threads_first() && !has(Repair::queue_before_reject); }

  // steps_lifecycle.cpp
  void shutdown();
  void advance_run_state(const std::string& name, RunState target, const Next& next);
  void extract_many(const std::string& name, const Row& done, const Next& next);
  void remove();
  void resize();
  void other_calls();

  // steps.cpp: what they share.
  [[nodiscard]] Row at(const std::string& location, Access access) const;
  [[nodiscard]] Row call(Access access) const;
  [[nodiscard]] Row resume(const std::string& caller, const std::string& callee,
                           const std::string& exit = "done") const;
  [[nodiscard]] Row lock(const std::string& location, Entry entry = Entry::unlocked) const;
  [[nodiscard]] Row unlock(const std::string& location, Entry entry = Entry::unlocked) const;
  [[nodiscard]] Row swap_ctl(const std::string& location, const Expr& tests,
                             const Next& retry) const;
  [[nodiscard]] Expr threads_at(const std::string& location) const;
  static Next call_try_terminate(const std::string& caller);
  static Row enter(const Row& row, RunState target);
  static Row leaves_queue(const Row& row);
  static std::array<Row, 2> any_task_leaves(const Row& row);
  static Row width_suffices(const Row& row);
  [[nodiscard]] Row finds_full_width(const Row& row) const;
  static Expr seen(const Expr& test);
  static Row rouses_workers(const Row& row);
  void renew_allowances();

  [[nodiscard]] bool has(Repair repair) const { return table_.variant().has(repair); }
  [[nodiscard]] bool threads_first() const { return table_.variant().threads_first(); }

  Table& table_;
  const Expr core_ = threads_first() ? var::core : full_width(table_.variant());
  const Expr max_ = threads_first() ? full_width(table_.variant()) : var::max;
};

}  // namespace poolproof::proofs
