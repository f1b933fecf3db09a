#include "frontends/testkit/schedule.hpp"

#include <array>
#include <charconv>

#include "support/text.hpp"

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
  for (const std::string& digits : split(*choices, ".")) {
    const auto choice = whole_number<std::int32_t>(digits, radix);
    if (!choice) return std::nullopt;
    schedule.choices.push_back(*choice);
  }
  return schedule;
}

}  // namespace poolproof::check::detail
