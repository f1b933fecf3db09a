// Small random programs over every primitive. Their outcome is all that their threads saw.
#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <vector>

namespace poolproof::checker::test {

enum class Op : std::uint8_t {
  load,
  store,
  add,
  compare,
  peek,
  count_up,
  count_down,
  count_down_and_up,
  locked,      ///< Runs the next instructions under a mutex.
  try_locked,  ///< The same, if it is free.
  if_set,      ///< Runs them if an atomic is not 0.
  spawn,       ///< Runs them on a thread that is joined at the end.
  join,        ///< Joins the latest such thread early.
  guarded,
  wait,
  timed_wait,
  notify_one,
  notify_all,
  read_plain,
  write_plain,
  use_object,
  free_object,
  observe,
  open_gate,
  await_gate,
  request_stop,
  stop_callback,
  read_clock,
  rest,  ///< On thread 0, waits for rest and offers a time-out.
  check,
  finish,
  spin,
};

struct Instruction {
  Op op = Op::load;
  int object = 0;  ///< Which of two.
  int place = 0;   ///< Each has its own source location, so the checker learns of each by itself.
  std::vector<Instruction> body;
  std::memory_order order = std::memory_order_seq_cst;
  bool fenced = false;  ///< A fence of that order follows it.
};

struct Generated {
  enum class Orders : std::uint8_t { seq_cst, any };

  explicit Generated(std::uint32_t seed, Orders orders = Orders::seq_cst);

  void run() const;
  std::string describe() const;

  std::vector<std::vector<Instruction>> threads;  ///< The first runs on thread 0.
  bool spins = false;
};

}  // namespace poolproof::checker::test
