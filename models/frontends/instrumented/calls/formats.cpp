#include "frontends/instrumented/calls/formats.hpp"

#include <cstdlib>
#include <cstring>
#include <cwchar>
#include <string_view>

#include "frontends/instrumented/runtime.hpp"

namespace poolproof::instrumented {
namespace {

/// "%-8.3ld" has the modifiers "-8.3l" and the letter 'd'.
struct Conversion {
  std::string_view modifiers;
  char letter = 0;

  bool is(std::string_view letters) const { return letters.find(letter) != letters.npos; }
  bool has(std::string_view any) const { return modifiers.find_first_of(any) != any.npos; }
  bool is_floating() const { return is("aAeEfFgG"); }
  bool is_wide() const { return has("l") || is("CS"); }

  std::size_t size_of_number() const {
    if (is_floating()) return has("Lq") ? 16 : has("l") ? 8 : 4;
    return modifiers.ends_with("hh") ? 1 : has("h") ? 2 : has("lLqjzt") || is("p") ? 8 : 4;
  }
};

/// Moves `rest` past its next conversion. The letter is 0 if there is none.
Conversion next_conversion(const char*& rest) {
  const char* const percent = std::strchr(rest, '%');
  if (percent == nullptr) return {};
  const std::size_t count = std::strspn(percent + 1, "0123456789.*$-+ #'IhlLqjzt");
  const Conversion conversion{{percent + 1, count}, percent[count + 1]};
  if (conversion.has("$")) refuse("a format that numbers its arguments");
  rest = percent + count + 2;
  return conversion;
}

/// With its null, if that comes within `most` characters.
std::size_t size_of_text(const void* text, const Conversion& conversion, std::size_t most) {
  const std::size_t length = conversion.is_wide() ? wcsnlen(static_cast<const wchar_t*>(text), most)
                                                  : strnlen(static_cast<const char*>(text), most);
  return std::min(length + 1, most) * (conversion.is_wide() ? sizeof(wchar_t) : 1);
}

constexpr std::size_t unlimited = INT32_MAX;

}  // namespace

void note_printing(const char* format, va_list given) {
  note(format, std::strlen(format) + 1, Touch::read);
  va_list arguments;
  va_copy(arguments, given);
  for (Conversion each; (each = next_conversion(format)).letter != 0;) {
    const std::size_t point = each.modifiers.find('.');
    int precision = point != std::string_view::npos ? std::atoi(&each.modifiers[point] + 1) : -1;
    for (std::size_t at = 0; at < each.modifiers.size(); ++at) {
      if (each.modifiers[at] != '*') continue;
      const int number = va_arg(arguments, int);
      if (at > point) precision = number;
    }
    if (each.is("%m")) continue;
    if (each.is_floating()) {
      each.has("Lq") ? va_arg(arguments, long double) : va_arg(arguments, double);
      continue;
    }
    const void* const argument = va_arg(arguments, const void*);
    if (each.is("n")) note(argument, each.size_of_number(), Touch::write);
    if (!each.is("sS") || argument == nullptr) continue;
    note(argument, size_of_text(argument, each, precision < 0 ? unlimited : precision),
         Touch::read);
  }
  va_end(arguments);
}

void note_scanning(const char* format, va_list given, int assigned) {
  note(format, std::strlen(format) + 1, Touch::read);
  for (Conversion each; (each = next_conversion(format)).letter != 0;) {
    if (each.is("m")) refuse("a format that allocates");
    // A bracket that comes first in a set is one of its members.
    if (each.is("[")) format = strchrnul(format + strnlen(format, *format == '^' ? 2 : 1), ']');
    if (each.is("%") || each.has("*")) continue;
    if (!each.is("n") && assigned-- <= 0) return;
    const void* const target = va_arg(given, const void*);
    std::size_t size =
        each.is("sS[") ? size_of_text(target, each, unlimited) : each.size_of_number();
    if (each.is("cC")) {
      size = std::max(std::atoi(each.modifiers.data()), 1) * (each.is_wide() ? sizeof(wchar_t) : 1);
    }
    note(target, size, Touch::write);
  }
}

}  // namespace poolproof::instrumented
