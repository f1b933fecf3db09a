// Tells whether the accesses to plain data are ordered by happens-before. This is the memory model:
// the primitives tell it of releases and acquires. Knowledge is the other way of doing it.
//
// Invariant: both ways find the same first race in any execution on the checked types.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include <poolproof/checker/detail/native.hpp>

#include "engine/state/memory.hpp"
#include "engine/state/relacy.hpp"

namespace poolproof::checker::detail {

struct Bytes {
  Offset start;
  Offset end;
};

constexpr bool overlap(Bytes one, Bytes other) {
  return std::max(one.start, other.start) < std::min(one.end, other.end);
}

constexpr bool writes(Touch touch) { return touch == Touch::write || touch == Touch::atomic_write; }
constexpr bool is_atomic(Touch touch) { return touch >= Touch::atomic_read; }

constexpr bool conflict(Touch one, Touch other) {
  return (writes(one) || writes(other)) && !(is_atomic(one) && is_atomic(other));
}

/// The earlier access of a race. Only Knowledge fills it in.
struct Rival {
  Offset byte = 0;
  int thread = 0;
  Touch touch = Touch::write;
};

class RaceDetector {
 public:
  virtual ~RaceDetector() = default;

  /// Records an access, unless it races with an earlier one.
  virtual std::optional<Rival> access(int thread, Bytes bytes, Touch touch) = 0;

  /// Their life has ended, with that of any object in them.
  virtual void forget_bytes(Bytes bytes) = 0;

  virtual void acquire(int thread, Offset object) = 0;
  virtual void release(int thread, Offset object) = 0;
  virtual void forget_object(Offset object) = 0;

  /// What has been released to one object is released to another too.
  virtual void relay(Offset from, Offset to) = 0;

  /// What `from` has done so far happens before what `to` does next.
  virtual void order(int from, int to) = 0;

  /// Called before a state is compared with others.
  virtual void tidy() {}

  /// For a detector whose state is not in Memory.
  virtual std::size_t mark() const { return 0; }
  virtual void restore(std::size_t /*mark*/) {}
};

/// Relacy's vector clocks. They only ever grow, so no two states would be equal with them. They
/// know a variable by its first byte, so they serve only the checked types.
class VectorClocks final : public RaceDetector {
 public:
  VectorClocks() { relacy::reset_clocks(); }

  std::optional<Rival> access(int thread, Bytes bytes, Touch touch) override;
  void forget_bytes(Bytes bytes) override;
  void acquire(int thread, Offset object) override;
  void release(int thread, Offset object) override;
  void forget_object(Offset object) override;
  void relay(Offset from, Offset to) override;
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

}  // namespace poolproof::checker::detail
