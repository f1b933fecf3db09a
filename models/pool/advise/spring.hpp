// Spring Boot's configuration: documents of keys and values, of which the profiles choose some.
#pragma once

#include <array>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "pool/advise/read.hpp"
#include "pool/advise/values.hpp"

namespace poolproof::advise {

struct Property {
  std::string key;  ///< As it is written, with dots between its parts.
  std::string value;
  std::string place;  ///< "FILE:LINE"
};

struct Document {
  std::string file;
  std::vector<Property> properties;     ///< A list is one value, with commas between its items.
  bool behind_byte_order_mark = false;  ///< Boot would take that for a part of the first key.
};

/// These throw BadInput. Each gives at least one document.
std::vector<Document> read_properties(const std::string& file, std::string_view text);
std::vector<Document> read_yaml(const std::string& file, std::string_view text);

/// What Boot's relaxed binding keeps of a key: no capitals, dashes or underscores.
std::string canonical(std::string_view key);

/// The environment variables that Boot takes for a key: with its dashes dropped, or as underscores.
std::array<std::string, 2> variables_for(std::string_view key);

/// "prod" of application-prod.yml, or nothing.
std::string profile_of_file(const std::filesystem::path& file);

/// The properties in force under some profiles.
struct Environment {
  std::string profiles;                        ///< As they were asked for, or nothing.
  std::map<std::string, Property> properties;  ///< By canonical key.
  std::map<std::string, Property> variables;   ///< What --set names in capitals, by that name.
  std::string conflict;                        ///< Why a pool's key has no one value, if so.

  /// A variable such as SERVER_TOMCAT_THREADS_MAX overrides the files.
  [[nodiscard]] const Property* find(std::string_view key) const;

  [[nodiscard]] bool has_under(std::string_view prefix) const;
};

/// With the profiles given. If none is: as the files stand, and then with each that they mention.
std::vector<Environment> environments_of(std::vector<Document> documents,
                                         const Surroundings& surroundings, Reading& reading);

/// A value with its placeholders replaced. Throws BadInput.
Expansion expand(const Property& property, const Environment& environment);

void read_application(std::vector<Document> documents, const Surroundings& surroundings,
                      Reading& reading);

}  // namespace poolproof::advise
