#include "support/table.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "support/text.hpp"

namespace poolproof::inline support {

std::string text_table(const std::vector<Row>& rows) {
  constexpr std::size_t gap = 2;
  std::vector<std::size_t> widths;
  for (const Row& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) {
      widths[i] = std::max(widths[i], display_width(printable(row[i])));
    }
  }
  std::string out;
  for (const Row& row : rows) {
    std::string line;
    for (std::size_t i = 0, column = 0; i < row.size(); column += widths[i++] + gap) {
      if (!row[i].empty()) pad(line, column);
      line += printable(row[i]);
    }
    out += line + '\n';
  }
  return out;
}

std::string markdown_text(std::string_view text) {
  std::string out;
  for (const char c : printable(text)) {
    if (std::string_view(R"(\`*_[]<>|~&#!$@:)").find(c) != std::string_view::npos) out += '\\';
    out += c;
  }
  return out;
}

std::string markdown_table(const std::vector<Row>& rows) {
  std::string out;
  for (const Row& row : rows) {
    for (const std::string& cell : row) out += fmt::format("| {} ", markdown_text(cell));
    out += "|\n";
    if (&row != &rows.front()) continue;
    for (std::size_t i = 0; i < row.size(); ++i) out += "|---";
    out += "|\n";
  }
  return out;
}

std::string markup_text(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    for (const char c : printable(line)) {
      const bool special = std::string_view("<>&\"'").find(c) != std::string_view::npos;
      out += special ? fmt::format("&#{};", int{c}) : std::string(1, c);
    }
    if (line.size() < text.size()) out += '\n';
    text.remove_prefix(std::min(text.size(), line.size() + 1));
  }
  return out;
}

void pad(std::string& line, std::size_t width) {
  line.append(width - std::min(width, display_width(line)), ' ');
}

std::string wrapped(std::string_view text, std::size_t width, std::string_view indent) {
  std::string out;
  std::size_t column = 0;
  for (const std::string& word : words_of(printable(text))) {
    const bool fits = !out.empty() && column + 1 + display_width(word) <= width;
    if (!out.empty()) out += fits ? ' ' : '\n';
    if (!fits) out += indent;
    out += word;
    column = (fits ? column + 1 : indent.size()) + display_width(word);
  }
  return out.empty() ? out : out + '\n';
}

std::string counted(std::uint64_t count, std::string_view noun) {
  std::string digits = std::to_string(count);
  for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, ",");
  return fmt::format("{} {}{}", digits, noun, count == 1 ? "" : "s");
}

}  // namespace poolproof::inline support
