// Words as people type them, in any script: comparing, measuring and quoting them.
#pragma once

#include <charconv>
#include <cstddef>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace poolproof::inline support {

/// A file or an argument that cannot be used. The programs print it and exit with status 2.
struct BadInput : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The text in Unicode's composed form. Throws BadInput if it is not UTF-8, as do the next two.
std::string composed(std::string_view text);

/// What two names have in common if they differ only in letter case or in Unicode form.
std::string folded(std::string_view text);

/// The same for the format's own words, where `shutdown-now` is also `shutdownNow`.
std::string keyword(std::string_view text);

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

/// The parts that each end in the separator, or in the end of the text. An empty text has none.
std::vector<std::string> split(std::string_view text, std::string_view separator);

/// Unless the list has it already.
void add_once(std::vector<std::string>& list, const std::string& item);

/// "queue.hpp:12", or nothing if there is no file.
std::string short_place(std::string_view file, int line);

/// Splits at spaces of every kind.
std::vector<std::string> words_of(std::string_view text);

/// The text with U+FFFD for whatever a terminal would act on or could not decode. A tab or a line
/// break becomes a space.
std::string printable(std::string_view text);

/// A user's word, made printable, cut short and set in backquotes for a message.
std::string quote(std::string_view text);

/// How many columns of a terminal the text takes.
std::size_t display_width(std::string_view text);

/// The longest start of the text that takes at most `width` columns.
std::string_view clip(std::string_view text, std::size_t width);

/// "; did you mean `x`?" for the choice nearest to the word, or nothing if there is no choice.
std::string suggestion(std::string_view word, std::span<const std::string_view> choices);

/// The word's index among the choices, as keyword() compares them. Otherwise throws BadInput:
/// "unknown KIND `word`; did you mean `x`?".
std::size_t pick(std::string_view kind, std::string_view word,
                 std::span<const std::string_view> choices);

/// The word for a value of an enumeration, from a list in the same order.
constexpr std::string_view word_for(auto value, const auto& words) {
  return words.at(static_cast<std::size_t>(value));
}

/// Nothing unless all of the text is a number that fits. It is decimal, unless a base is given.
template <class Integer>
std::optional<Integer> whole_number(std::string_view text, auto... base) {
  Integer number{};
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number, base...);
  return stop == end && error == std::errc{} ? std::optional(number) : std::nullopt;
}

}  // namespace poolproof::inline support
