#include "support/text.hpp"

#include <fmt/core.h>
#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <numeric>

namespace poolproof::inline support {
namespace {

constexpr std::size_t longest_quotation = 60;

struct Character {
  utf8proc_int32_t code;  ///< Negative for a byte that is not UTF-8.
  std::string_view bytes;
};

const utf8proc_uint8_t* bytes_of(std::string_view text) {
  return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

Character take_character(std::string_view& text) {
  utf8proc_int32_t code = -1;
  const auto size = utf8proc_iterate(bytes_of(text), std::ssize(text), &code);
  const std::string_view bytes = text.substr(0, size > 0 ? size : 1);
  text.remove_prefix(bytes.size());
  return {code, bytes};
}

bool is_space(const Character& character) {
  const auto code = character.code;
  return code == '\t' || code == '\n' || code == '\r' ||
         (code > 0 && utf8proc_category(code) == UTF8PROC_CATEGORY_ZS);
}

bool is_printable(const Character& character) {
  const auto code = character.code;
  const bool outside_xml = code == 0xFFFE || code == 0xFFFF;
  return code > 0 && !outside_xml && utf8proc_category(code) != UTF8PROC_CATEGORY_CC;
}

std::size_t width_of(const Character& character) {
  return character.code < 0 ? 1 : utf8proc_charwidth(character.code);
}

std::string mapped(std::string_view text, int options) {
  utf8proc_uint8_t* result = nullptr;
  const auto size = utf8proc_map(bytes_of(text), std::ssize(text), &result,
                                 static_cast<utf8proc_option_t>(options | UTF8PROC_COMPOSE));
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> owner(result, std::free);
  if (size < 0) throw BadInput(fmt::format("{} is not UTF-8 text", quote(text)));
  return {result, result + size};
}

/// Levenshtein's distance, in bytes.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (letter == to[i - 1] ? 0 : 1);
      diagonal = row[i];
      row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string composed(std::string_view text) { return mapped(text, 0); }

std::string folded(std::string_view text) {
  return mapped(text, UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_IGNORE);
}

std::string keyword(std::string_view text) {
  std::string result = mapped(folded(text), UTF8PROC_LUMP);  // Every kind of dash becomes "-".
  std::erase_if(result, [](char c) { return c == '-' || c == '_' || c == ' '; });
  return result;
}

std::vector<std::string> split(std::string_view text, std::string_view separator) {
  std::vector<std::string> parts;
  while (!text.empty()) {
    parts.emplace_back(text.substr(0, text.find(separator)));
    text.remove_prefix(std::min(parts.back().size() + separator.size(), text.size()));
  }
  return parts;
}

void add_once(std::vector<std::string>& list, const std::string& item) {
  if (std::ranges::count(list, item) == 0) list.push_back(item);
}

std::string short_place(std::string_view file, int line) {
  return file.empty() ? "" : fmt::format("{}:{}", file.substr(file.rfind('/') + 1), line);
}

std::vector<std::string> words_of(std::string_view text) {
  std::vector<std::string> words(1);
  while (!text.empty()) {
    const Character character = take_character(text);
    if (!is_space(character)) {
      words.back() += character.bytes;
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  if (words.back().empty()) words.pop_back();
  return words;
}

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const Character character = take_character(text);
    if (is_printable(character)) {
      result += character.bytes;
    } else {
      result += is_space(character) ? " " : "\uFFFD";
    }
  }
  return result;
}

std::string quote(std::string_view text) {
  const std::string_view start = clip(text.substr(0, 8 * longest_quotation), longest_quotation);
  return fmt::format("`{}{}`", printable(start), start.size() < text.size() ? "..." : "");
}

std::size_t display_width(std::string_view text) {
  std::size_t width = 0;
  while (!text.empty()) width += width_of(take_character(text));
  return width;
}

std::string_view clip(std::string_view text, std::size_t width) {
  std::size_t size = 0;
  for (std::string_view rest = text; !rest.empty();) {
    const Character character = take_character(rest);
    if (width_of(character) > width) break;
    width -= width_of(character);
    size += character.bytes.size();
  }
  return text.substr(0, size);
}

std::string suggestion(std::string_view word, std::span<const std::string_view> choices) {
  if (choices.empty()) return "";
  const std::string wanted = keyword(printable(word.substr(0, longest_quotation)));
  const auto nearest = std::ranges::min_element(choices, {}, [&](std::string_view choice) {
    const std::string candidate = keyword(printable(choice));
    const bool abbreviated =
        wanted.size() > 2 && (contains(candidate, wanted) || wanted.starts_with(candidate));
    const std::size_t distance = edit_distance(wanted, candidate);
    return std::pair(abbreviated ? std::min<std::size_t>(distance, 2) : distance, distance);
  });
  return fmt::format("; did you mean {}?", quote(*nearest));
}

std::size_t pick(std::string_view kind, std::string_view word,
                 std::span<const std::string_view> choices) {
  const auto found = std::ranges::find(choices, keyword(word), keyword);
  if (found == choices.end()) {
    throw BadInput(fmt::format("unknown {} {}{}", kind, quote(word), suggestion(word, choices)));
  }
  return found - choices.begin();
}

}  // namespace poolproof::inline support
