#include "pool/advise/values.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include "support/text.hpp"

namespace poolproof::advise {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

/// The first `mark` that is in no pair of braces.
std::size_t find_outside_braces(std::string_view text, std::string_view mark) {
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (depth == 0 && text.substr(at).starts_with(mark)) return at;
    if (text[at] == '{') ++depth;
    if (text[at] == '}') --depth;
  }
  return nowhere;
}

struct Expander {
  std::string expand(std::string_view text) {
    std::string out;
    for (std::size_t start = text.find("${"); start != nowhere; start = text.find("${")) {
      const std::string_view rest = text.substr(start + 2);
      const std::size_t length = find_outside_braces(rest, "}");
      if (length == nowhere) break;
      out.append(text.substr(0, start)).append(value_of(rest.substr(0, length)));
      text = rest.substr(length + 1);
    }
    return out.append(text);
  }

  std::string value_of(std::string_view placeholder) {
    if (--allowance < 0) throw BadInput("its placeholders refer to each other without end");
    const std::size_t split = find_outside_braces(placeholder, separator);
    const std::string name = expand(placeholder.substr(0, split));
    if (const auto value = lookup(name)) return expand(*value);
    if (split == nowhere) {
      throw BadInput(
          fmt::format("the placeholder {} has no value here; give one with --set {}=VALUE",
                      quote("${" + name + '}'), printable(name)));
    }
    defaulted.push_back(name);
    return expand(placeholder.substr(split + separator.size()));
  }

  std::string_view separator;
  const Lookup& lookup;
  std::vector<std::string> defaulted;
  int allowance = 100;
};

std::string_view without_plus(std::string_view number) {
  return number.starts_with('+') && !number.starts_with("+-") ? number.substr(1) : number;
}

using Unit = std::pair<std::string_view, double>;

/// Takes a number and its unit from the front, if they are there.
std::optional<double> take_amount(std::string_view& text, const Unit& unit) {
  const std::size_t digits = std::min(text.find_first_not_of("+-0123456789."), text.size());
  const auto number = whole_number<double>(without_plus(text.substr(0, digits)));
  if (!number || !text.substr(digits).starts_with(unit.first)) return std::nullopt;
  text.remove_prefix(digits + unit.first.size());
  return *number * unit.second;
}

/// What follows the P of `P1DT2H3M4.5S`.
std::optional<double> iso_seconds(std::string_view text) {
  if (text.empty() || text.ends_with('t')) return std::nullopt;
  double seconds = take_amount(text, {"d", 86'400}).value_or(0);
  if (text.starts_with('t')) {
    text.remove_prefix(1);
    for (const Unit& unit : {Unit{"h", 3600}, Unit{"m", 60}, Unit{"s", 1}}) {
      seconds += take_amount(text, unit).value_or(0);
    }
  }
  return text.empty() ? std::optional(seconds) : std::nullopt;
}

std::optional<double> simple_seconds(std::string_view text) {
  constexpr std::array<Unit, 8> units{{{"", 1e-3},
                                       {"ns", 1e-9},
                                       {"us", 1e-6},
                                       {"ms", 1e-3},
                                       {"s", 1},
                                       {"m", 60},
                                       {"h", 3600},
                                       {"d", 86'400}}};
  if (text.find('.') != nowhere) return std::nullopt;
  for (const Unit& unit : units) {
    std::string_view rest = text;
    if (const auto seconds = take_amount(rest, unit); seconds && rest.empty()) return seconds;
  }
  return std::nullopt;
}

}  // namespace

Expansion expand(std::string_view text, std::string_view separator, const Lookup& lookup) {
  Expander expander{separator, lookup};
  std::string expanded = expander.expand(text);
  return {std::move(expanded), expander.defaulted};
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view spaces = " \t\f\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(spaces), text.size()));
  return text.substr(0, text.find_last_not_of(spaces) + 1);
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

std::vector<std::string> list_of(std::string_view text) {
  std::vector<std::string> parts;
  for (const std::string& part : split(text, ",")) {
    if (!trimmed(part).empty()) parts.emplace_back(trimmed(part));
  }
  return parts;
}

int java_int(std::string_view text) {
  if (const auto number = whole_number<std::int32_t>(without_plus(text))) return *number;
  throw BadInput(quote(text) + " is not a whole number of 32 bits");
}

double spring_seconds(std::string_view text) {
  const std::string lower = lower_case(text);
  const auto seconds =
      lower.starts_with('p') ? iso_seconds(lower.substr(1)) : simple_seconds(lower);
  if (!seconds) throw BadInput(quote(text) + " is not a duration such as 60s, 500ms or PT1M");
  return *seconds;
}

bool spring_boolean(std::string_view text) {
  const std::string word = lower_case(text);
  if (word == "true" || word == "on" || word == "yes" || word == "1") return true;
  if (word == "false" || word == "off" || word == "no" || word == "0") return false;
  throw BadInput(quote(text) + " is neither true nor false");
}

}  // namespace poolproof::advise
