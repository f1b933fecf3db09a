// What the checked types add to a trace that is told at a user's own lines.
#pragma once

#include <cstdint>
#include <string_view>

#include <poolproof/checker/detail/calls.hpp>
#include <poolproof/checker/model.hpp>

namespace poolproof::checker {

/// Whose code uses a type. A user's gets all that the standard type may do, and remarks that let a
/// trace find its lines. The pool's harness words its own traces, and does without.
enum class Client : std::uint8_t { harness, user };

namespace detail {

/// Their addresses mark the kinds of remark.
inline constexpr struct Marks {
  char note;     ///< Its numbers are a text's address and length.
  char failure;  ///< A file name's address, and a line.
  char may_block;
} marks{};

inline void note(std::string_view text, Where where) {
  model::remark(&marks.note, word_of(text.data()), text.size(), where);
}

/// Lets the trace of a deadlock show the line at which this thread is about to block.
inline void may_block(Where where) { model::remark(&marks.may_block, 0, 0, where); }

}  // namespace detail
}  // namespace poolproof::checker
