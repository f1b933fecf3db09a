// A thread, as the monitor knows it. A worker may have no number, because a search can then take
// one worker for another. So what the monitor remembers of a thread lies with that thread.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

namespace poolproof::scenario {

enum class Setting : std::uint8_t { core, max, core_timeout };

/// They start as zeros. There is a word for each Setting, and then one for the seat.
using ThreadNotes = std::array<std::uint32_t, 4>;

class Actor {
 public:
  // A seat is a thread's place in the monitor's tables. One that has a number sits at that. Any
  // other borrows a seat for each step, and between them shares one that stays empty.
  static constexpr int first_borrowed_seat = 32;
  static constexpr int empty_seat = 63;

  /// The number is negative if the thread has none.
  Actor(int number, ThreadNotes& notes) : number_(number), notes_(notes) {}

  [[nodiscard]] int seat() const {
    if (notes_.back() != 0) return static_cast<int>(notes_.back());
    return number_ >= 0 ? number_ : empty_seat;
  }
  void borrow_seat(int seat) const { notes_.back() = static_cast<std::uint32_t>(seat); }
  void give_seat_back() const { notes_.back() = 0; }

  /// What it last read of a Setting, on its way to retiring.
  [[nodiscard]] std::optional<int> last_read(Setting setting) const {
    const std::uint32_t word = notes_.at(static_cast<std::size_t>(setting));
    if (word == 0 || word == retired) return std::nullopt;
    return static_cast<int>(word - 1);
  }
  void note_read(Setting setting, int value) const {
    std::uint32_t& word = notes_.at(static_cast<std::size_t>(setting));
    if (word != retired) word = static_cast<std::uint32_t>(value) + 1;
  }
  void forget_reads() const { forget_reads_in(notes_); }
  static void forget_reads_in(ThreadNotes& notes) { notes = {0, 0, 0, notes.back()}; }

  /// What it reads from now on decides no retirement.
  void retire() const { notes_ = {retired, retired, retired, notes_.back()}; }

 private:
  static constexpr std::uint32_t retired = ~std::uint32_t{0};

  int number_;
  ThreadNotes& notes_;
};

}  // namespace poolproof::scenario
