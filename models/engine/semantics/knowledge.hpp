// Happens-before in a finite form, which is part of the state. A fact is an access that may yet
// race, with the threads and the objects that know of it. An access that every unfinished thread
// knows of can race with nothing, and is forgotten.
//
// Invariant: facts are sorted, and those of one thread and Touch do not overlap. After tidy() the
// form is canonical: neighbours with the same knowers are one, and each object in the sorted table
// knows some fact.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "engine/semantics/races.hpp"

namespace poolproof::checker::detail {

class Knowledge final : public RaceDetector {
 public:
  explicit Knowledge(Memory& memory) : memory_(memory), world_(memory.world()) {}

  std::optional<Rival> access(int thread, Bytes bytes, Touch touch) override;
  void forget_bytes(Bytes bytes) override;
  void acquire(int thread, Offset object) override;
  void release(int thread, Offset object) override;
  void relay(Offset from, Offset to) override;
  void forget_object(Offset object) override { forget_objects({object, object + 1}); }
  void order(int from, int to) override;
  void tidy() override;

  /// Moves the objects in a stretch, past no others.
  void renumber(Bytes stretch, int distance) const {
    for (Offset& object : objects()) {
      if (stretch.start <= object && object < stretch.end) object += distance;
    }
  }

  /// The access that this one would race with. Nothing is recorded.
  std::optional<Rival> rival_of(int thread, Bytes bytes, Touch touch) const;

  /// Calls `visit` with each fact's bytes and touch, and the threads and objects that know of it.
  template <class Visit>
  void for_each_fact(Visit visit) const {
    std::array<Offset, Memory::max_knowers> knowers;  // NOLINT(*-member-init)
    for (const Fact& fact : facts()) {
      std::size_t count = 0;
      for (std::size_t place = 0; place < objects().size(); ++place) {
        if (fact.objects.has(place)) knowers[count++] = objects()[place];
      }
      visit(fact.bytes, fact.touch, fact.threads, std::span(knowers).first(count));
    }
  }

 private:
  /// One bit for each place in the table of objects.
  struct Objects {
    std::array<std::uint64_t, Memory::max_knowers / 64> words;

    bool has(std::size_t place) const { return (words[place / 64] >> place % 64 & 1U) != 0; }
    void add(std::size_t place) { words[place / 64] |= std::uint64_t{1} << place % 64; }
    void open_gap(std::size_t place);
    void close_gap(std::size_t place);
    bool operator==(const Objects&) const = default;
  };

  struct [[gnu::may_alias]] Fact {
    Bytes bytes;
    ThreadSet threads;
    std::uint16_t thread;
    Touch touch;
    std::uint8_t padding;
    Objects objects;
  };
  static_assert(sizeof(Fact) == Memory::line_bytes);

  std::span<Fact> facts() const {
    return {pointer_of<Fact>(word_of(memory_.facts())), world_.fact_count};
  }
  std::span<Offset> objects() const { return {memory_.knowers(), world_.knower_count}; }

  std::optional<std::size_t> find(Offset object) const;
  std::size_t find_or_add(Offset object);
  void remove_object(std::size_t place);
  void forget_objects(Bytes bytes);
  void insert(const Fact& fact);

  /// Takes the bytes out of each fact that passes the test.
  template <class Test>
  void cut(Bytes bytes, Test test);

  Memory& memory_;
  World& world_;
};

}  // namespace poolproof::checker::detail
