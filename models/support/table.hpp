// Tables and numbers for people to read.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace poolproof::inline support {

using Row = std::vector<std::string>;

/// Columns aligned on the left, in any script. The first row is the heading.
std::string text_table(const std::vector<Row>& rows);

/// Every cell stays text.
std::string markdown_table(const std::vector<Row>& rows);
std::string markdown_text(std::string_view text);

/// Text that stays text in XML or HTML, in an element or in a quoted attribute.
std::string markup_text(std::string_view text);

/// Adds spaces to `line` until it takes `width` columns.
void pad(std::string& line, std::size_t width);

/// Breaks the text into indented lines of at most `width` columns, where its words allow.
std::string wrapped(std::string_view text, std::size_t width, std::string_view indent = "");

/// "1 step", "12,345 steps".
std::string counted(std::uint64_t count, std::string_view noun);

}  // namespace poolproof::inline support
