// Two ways to tell whether the accesses to plain data are ordered by happens-before. This is
// the memory model: the primitives tell it of releases and acquires, and know neither way.
//
// Invariant: both find the same first race in any execution.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "engine/state/memory.hpp"
#include "engine/state/relacy.hpp"

namespace poolproof::checker::detail {

class RaceDetector {
 public:
  virtual ~RaceDetector() = default;

  /// Returns false if this Action::read or Action::write races with an earlier access.
  virtual bool access(int thread, Offset variable, Action action) = 0;
  virtual void forget_variable(Offset variable) = 0;

  virtual void acquire(int thread, Offset object) = 0;
  virtual void release(int thread, Offset object) = 0;
  virtual void forget_object(Offset object) = 0;

  /// What `from` has done so far happens before what `to` does next.
  virtual void order(int from, int to) = 0;
  virtual void finish_thread() {}

  /// For a detector whose state is not in Memory.
  virtual std::size_t mark() const { return 0; }
  virtual void restore(std::size_t /*mark*/) {}
};

/// Relacy's vector clocks. They only ever grow, so no two states would be equal with them.
class VectorClocks final : public RaceDetector {
 public:
  VectorClocks() { relacy::reset_clocks(); }

  bool access(int thread, Offset variable, Action action) override;
  void forget_variable(Offset variable) override;
  void acquire(int thread, Offset object) override;
  void release(int thread, Offset object) override;
  void forget_object(Offset object) override;
  void order(int from, int to) override;
  std::size_t mark() const override { return changed_.size(); }
  void restore(std::size_t mark) override;

 private:
  template <class T>
  T& to_change(std::unordered_map<Offset, T>& table, Offset offset);
  void save(std::span<std::byte> bytes);

  std::unordered_map<Offset, relacy::SyncVar> objects_;
  std::unordered_map<Offset, relacy::Variable> variables_;
  std::vector<std::span<std::byte>> changed_;
  std::vector<std::byte> saved_;
};

/// The same relation in a finite form, which is part of the state: a sorted set of facts, each that
/// some thread or object knows of a variable's last write, or of a thread's last read of it. An
/// access that every unfinished thread knows of can race with nothing, and is forgotten.
class Knowledge final : public RaceDetector {
 public:
  explicit Knowledge(Memory& memory) : memory_(memory) {}

  bool access(int thread, Offset variable, Action action) override;
  void forget_variable(Offset variable) override;
  void acquire(int thread, Offset object) override;
  void release(int thread, Offset object) override;
  void forget_object(Offset object) override;
  void order(int from, int to) override;
  void finish_thread() override { forget_common(); }

 private:
  std::span<std::uint64_t> facts() const { return {memory_.facts(), memory_.world().fact_count}; }
  void insert(std::uint64_t fact);
  template <class Test>
  void erase_if(Test test);
  /// Tells `to` all that `from` knows, and says whether any of it was new.
  bool spread(Offset from, Offset to);
  void forget_common();

  Memory& memory_;
};

}  // namespace poolproof::checker::detail
