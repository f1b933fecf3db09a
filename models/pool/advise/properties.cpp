// Java's .properties format, with Boot's `#---` between documents.
#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "pool/advise/spring.hpp"
#include "support/files.hpp"

namespace poolproof::advise {
namespace {

constexpr std::string_view blanks = " \t\f";

std::string_view without_indent(std::string_view line) {
  return line.substr(std::min(line.find_first_not_of(blanks), line.size()));
}

/// A line ends in LF, CR or both.
std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  text.remove_prefix(line.size());
  if (text.starts_with('\r')) text.remove_prefix(1);
  if (text.starts_with('\n')) text.remove_prefix(1);
  return line;
}

bool goes_on(std::string_view line) {
  const std::size_t backslashes = line.size() - (line.find_last_not_of('\\') + 1);
  return backslashes % 2 == 1;
}

/// Takes text up to the first of `ends` that has no backslash. Only ASCII decides an answer, so any
/// other \uXXXX becomes a question mark.
std::string take_unescaped(std::string_view& text, std::string_view ends) {
  constexpr std::string_view letters = "trnf";
  constexpr std::string_view controls = "\t\r\n\f";
  std::string out;
  while (!text.empty() && ends.find(text.front()) == std::string_view::npos) {
    const bool is_escaped = text.front() == '\\' && text.size() > 1;
    char next = text[is_escaped ? 1 : 0];
    text.remove_prefix(is_escaped ? 2 : 1);
    if (is_escaped && next == 'u') {
      const std::string_view digits = text.substr(0, 4);
      unsigned code = '?';
      std::from_chars(digits.data(), digits.data() + digits.size(), code, 16);
      next = code < 128 ? static_cast<char>(code) : '?';
      text.remove_prefix(digits.size());
    } else if (is_escaped && letters.find(next) != std::string_view::npos) {
      next = controls[letters.find(next)];
    }
    out += next;
  }
  return out;
}

Property property_of(std::string_view line, std::string place) {
  std::string key = take_unescaped(line, "=: \t\f");
  line = without_indent(line);
  if (line.starts_with('=') || line.starts_with(':')) line = without_indent(line.substr(1));
  return {std::move(key), take_unescaped(line, ""), std::move(place)};
}

/// Makes KEY[0], KEY[1] one property, as a list in YAML is.
void join_lists(Document& document) {
  std::vector<Property> joined;
  std::map<std::string, std::size_t> lists;
  for (Property& property : document.properties) {
    const std::size_t bracket = property.key.find_last_not_of("0123456789]");
    if (property.key.ends_with(']') && bracket != std::string::npos &&
        property.key[bracket] == '[') {
      property.key.resize(bracket);
      const auto [list, is_new] = lists.emplace(property.key, joined.size());
      if (!is_new) {
        joined[list->second].value += ',' + property.value;
        continue;
      }
    }
    joined.push_back(std::move(property));
  }
  document.properties = std::move(joined);
}

}  // namespace

std::vector<Document> read_properties(const std::string& file, std::string_view text) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text.find('\0') != std::string_view::npos) {
    refuse_file(file, "it is UTF-16 or not text, and Boot would not read it; save it as UTF-8");
  }
  std::vector<Document> documents{{.file = file}};
  const bool is_marked = text.starts_with(byte_order_mark);
  if (is_marked) text.remove_prefix(byte_order_mark.size());
  char last_comment = 0;  // The mark of the line before, if that was a comment.
  bool just_split = false;
  for (int number = 1; !text.empty(); ++number) {
    const std::string_view whole = take_line(text);
    std::string line(without_indent(whole));
    if (line.empty()) continue;
    if (line.front() == '#' || line.front() == '!') {
      // Boot takes `#---` for a plain comment if it has another comment next to it.
      const bool splits = whole.front() == line.front() && trimmed(line).substr(1) == "---" &&
                          last_comment != line.front();
      if (splits && !just_split) documents.push_back({.file = file});
      if (!splits && just_split) documents.pop_back();
      if (!splits) last_comment = line.front();
      just_split = splits;
      continue;
    }
    last_comment = 0;
    just_split = false;
    if (number == 1) documents.back().behind_byte_order_mark = is_marked;
    std::string place = fmt::format("{}:{}", file, number);
    for (; goes_on(line); ++number) {
      line.pop_back();
      line += without_indent(take_line(text));
    }
    documents.back().properties.push_back(property_of(line, std::move(place)));
  }
  for (Document& document : documents) join_lists(document);
  return documents;
}

}  // namespace poolproof::advise
