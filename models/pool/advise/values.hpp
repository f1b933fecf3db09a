// A setting's text, as Tomcat and Spring Boot read it. These throw BadInput.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace poolproof::advise {

/// The value of a placeholder's name, if it has one.
using Lookup = std::function<std::optional<std::string>(const std::string&)>;

struct Expansion {
  std::string text;
  std::vector<std::string> defaulted;  ///< The names that had no value, and gave their default.
};

/// Replaces each `${name}`, or `${name` `separator` `default}`. A name with neither is refused.
Expansion expand(std::string_view text, std::string_view separator, const Lookup& lookup);

std::string_view trimmed(std::string_view text);
std::string lower_case(std::string_view text);  ///< Of ASCII letters. The rest may be any bytes.

/// The trimmed parts between commas that are not empty.
std::vector<std::string> list_of(std::string_view text);

/// Java's int, in decimal.
int java_int(std::string_view text);

/// `60s`, `PT1M`, or a bare number of milliseconds.
double spring_seconds(std::string_view text);

bool spring_boolean(std::string_view text);

}  // namespace poolproof::advise
