// RC11, the repaired C++11 memory model (Lahav and others, PLDI 2017), with C++20's release
// sequences. A load may read an old store, and a store may go in before newer ones.
//
// It is told of every release and acquire, as a RaceDetector is, and passes those on to Knowledge.
//
// Invariant: the execution so far is consistent. An access at an atomic's latest store keeps it so,
// and late_uses() offers just those others that do. So no execution is ever abandoned.
#pragma once

#include <cstdint>

#include "engine/semantics/context.hpp"
#include "engine/semantics/views.hpp"
#include "engine/state/findings.hpp"

namespace poolproof::checker::detail {

/// Whether the operation has an order of the program's. The others are a primitive's own, and
/// always find the latest value.
constexpr bool has_order(Flags flags) {
  return (flags & (weaker_order | acquires_on_failure)) != 0;
}

class Rc11 final : public RaceDetector {
 public:
  /// Of one atomic. Any older are forgotten, and the result says so.
  static constexpr int most_old_stores = 8;
  /// Of one old store, once the program has the habit `lingers`.
  static constexpr int most_late_uses = 4;

  /// The ways to perform a request at an old store, with a bit for each Move::pick. A load's or a
  /// compare's pick is how many stores it misses. Any other's leaves modifications out of that.
  struct LateUses {
    std::uint64_t plain = 0;
    std::uint64_t spurious = 0;  ///< A weak compare that fails, though it finds what it expects.
  };

  /// The store that an access reads, or writes just after.
  struct Source {
    Offset atomic;
    Views::Places places;
    int place;  ///< `places.end` for the latest.
    std::uint64_t value;

    bool is_old() const { return place != places.end; }
    Offset id() const { return is_old() ? pseudo::old_store(place) : atomic; }
  };

  Rc11(Memory& memory, Findings& findings, const Native* native);

  /// A thread has come to an operation.
  void arrive(const Request& request, int thread);

  /// None once there is a new habit, since too little may have been kept.
  LateUses late_uses(int thread) const;
  bool has_learned() const { return habits_.lessons() != first_lessons_; }

  /// `latest` is the value in memory, and `way` is 0 for that.
  Source source_of(const Request& request, int way, std::uint64_t latest);

  void read(int thread, const Source& source, Flags order);

  /// A modification has been shown to read() first.
  void write(int thread, const Source& source, const Request& request, std::uint64_t value);

  /// After the fence has acquired, and before it releases.
  void pass_fence(int thread, Flags order);

  /// A lock, a semaphore or a futex has no old stores, but seq_cst fences are ordered by its uses.
  void use_latest(int thread, const void* object, Touch touch);

  std::optional<Rival> access(int thread, Bytes bytes, Touch touch) override {
    return knowledge_.access(thread, bytes, touch);
  }
  void forget_bytes(Bytes bytes) override;
  void acquire(int thread, Offset object) override;
  void release(int thread, Offset object) override;
  void relay(Offset from, Offset to) override;
  void forget_object(Offset object) override;
  void order(int from, int to) override;
  void tidy() override { knowledge_.tidy(); }

 private:
  Holder& holder_of(int thread) { return views_.at(pseudo::end_of(thread)); }
  Holder holder_at(int thread, Offset atomic) const;
  Reach* mixed_reach(Holder& holder, Offset atomic) const;
  bool allows(Holder self, int place, Flags order, Touch touch) const;
  void note_access(int thread, const Source& source, Reach label);

  // In forgetting.cpp.
  void learn_habits(const Request& request, int thread);
  Stores out_of_reach(int thread, const Habits::Uses& uses) const;
  Stores needless(Views::Places places) const;
  void forget_needless_stores();
  void forget_overlapping(Offset atomic, Offset size);

  Memory& memory_;
  World& world_;
  Findings& findings_;
  Habits& habits_ = findings_.habits;
  std::uint64_t first_lessons_ = habits_.lessons();
  const Native* native_;
  Knowledge knowledge_{memory_};
  Views views_{memory_, knowledge_};
};

inline void use_latest(const Context& context, const void* object, Touch touch) {
  if (context.rc11 != nullptr) context.rc11->use_latest(context.current, object, touch);
}

/// How an operation orders memory if it writes, and if it only reads.
constexpr Flags order_on_success(Flags flags) {
  return (flags & succeeds_sequentially) != 0 ? sequential : flags;
}
constexpr Flags order_on_failure(Flags flags) {
  const int acquiring = (flags & acquires_on_failure) != 0 ? acquires : 0;
  return Flags((flags & weaker_order) | acquiring);
}

}  // namespace poolproof::checker::detail
