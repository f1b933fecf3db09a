// What the JSON of a report and of a trace have in common.
#pragma once

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <utility>

#include "report/build.hpp"
#include "support/text.hpp"

namespace poolproof::report::json {

using Json = nlohmann::ordered_json;

/// What is read. Its objects are trees, so that a file of very many keys is still read quickly.
using Input = nlohmann::json;

inline constexpr int format_number = 1;

inline std::string dump(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

/// The library would convert a fraction or a number out of range without a word.
template <class Integer>
Integer integer(const Input& value) {
  const bool fits =
      value.is_number_unsigned()
          ? std::in_range<Integer>(value.get<std::uint64_t>())
          : value.is_number_integer() && std::in_range<Integer>(value.get<std::int64_t>());
  if (!fits) throw BadInput("a number is not whole, or is out of range");
  return value.get<Integer>();
}

inline const Input::array_t& list(const Input& value) {
  return value.get_ref<const Input::array_t&>();
}

template <class Enum>
Enum named(const Input& value, std::span<const std::string_view> names) {
  return static_cast<Enum>(pick("word", value.get<std::string>(), names));
}

inline Json from_build(const Build& build) {
  return {{"version", build.version},
          {"commit", build.commit},
          {"sources", build.sources},
          {"tools", build.tools}};
}

inline Build to_build(const Input& value) {
  Build build;
  value.at("version").get_to(build.version);
  value.at("commit").get_to(build.commit);
  value.at("sources").get_to(build.sources);
  value.at("tools").get_to(build.tools);
  return build;
}

/// Checks the format number and calls `read`. Whatever goes wrong becomes BadInput.
template <class Read>
auto parse(std::string_view text, std::string_view kind, Read read) {
  try {
    const Input root = Input::parse(text);
    if (const int format = integer<int>(root.at("format")); format != format_number) {
      throw BadInput(
          fmt::format("its format is {}, and this program reads {}", format, format_number));
    }
    return read(root);
  } catch (const std::exception& error) {
    constexpr std::size_t longest_cause = 200;
    std::string_view cause = error.what();
    if (cause.starts_with("[json.")) cause.remove_prefix(cause.find(' ') + 1);
    throw BadInput(
        fmt::format("cannot be read as a {}: {}", kind, printable(cause.substr(0, longest_cause))));
  }
}

}  // namespace poolproof::report::json
