#include "frontends/testkit/schedule.hpp"

#include <array>
#include <charconv>

namespace poolproof::check::detail {
namespace {

constexpr int radix = 36;

/// Removes the last colon and what follows, and returns the latter.
std::optional<std::string_view> take_last_field(std::string_view& word) {
  const std::size_t colon = word.rfind(':');
  if (colon == std::string_view::npos) return std::nullopt;
  const std::string_view field = word.substr(colon + 1);
  word = word.substr(0, colon);
  return field;
}

}  // namespace

std::string to_word(const Schedule& schedule) {
  std::string word = schedule.search + ':' + schedule.property + ':';
  for (const std::int32_t choice : schedule.choices) {
    if (word.back() != ':') word += '.';
    std::array<char, 8> digits{};
    word.append(digits.begin(), std::to_chars(digits.begin(), digits.end(), choice, radix).ptr);
  }
  return word;
}

std::optional<Schedule> from_word(std::string_view word) {
  const auto choices = take_last_field(word);
  const auto property = take_last_field(word);
  if (!property || property->empty()) return std::nullopt;
  Schedule schedule{std::string(word), std::string(*property)};
  for (const char* next = choices->begin(); next != choices->end();) {
    const auto read = std::from_chars(next, choices->end(), schedule.choices.emplace_back(), radix);
    next = read.ptr;
    if (read.ec != std::errc() || (next != choices->end() && *next++ != '.')) return std::nullopt;
  }
  return schedule;
}

}  // namespace poolproof::check::detail
