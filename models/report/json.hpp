// What the JSON of a report and of a trace have in common.
#pragma once

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <utility>

#include "report/result.hpp"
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

// A type lists its members once, in a function that takes either of the next two.

struct Writer {
  void operator()(const std::string& key, const auto& value) { object[key] = value; }
  void operator()(const std::string& key, const std::optional<int>& value) {
    object[key] = value ? Json(*value) : Json(nullptr);
  }
  void operator()(const std::string& key, auto value, std::span<const std::string_view> names) {
    object[key] = names[static_cast<std::size_t>(value)];
  }

  Json& object;
};

struct Reader {
  template <class T>
  void operator()(const std::string& key, T& value) {
    if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>) {
      value = integer<T>(object.at(key));
    } else {
      object.at(key).get_to(value);
    }
  }
  void operator()(const std::string& key, std::optional<int>& value) {
    if (!object.at(key).is_null()) value = integer<int>(object.at(key));
  }
  template <class Enum>
  void operator()(const std::string& key, Enum& value, std::span<const std::string_view> names) {
    value = static_cast<Enum>(pick("word", object.at(key).get<std::string>(), names));
  }

  const Input& object;
};

void build_members(auto& build, auto member) {
  member("version", build.version);
  member("commit", build.commit);
  member("sources", build.sources);
  member("tools", build.tools);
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
