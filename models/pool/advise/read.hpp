// Finds the pools in Tomcat's and Spring Boot's files. docs/advise.md has the source of each
// default.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pool/advise/pool.hpp"
#include "pool/advise/version.hpp"
#include "support/budget.hpp"

namespace poolproof::advise {

/// What the files do not say.
struct Surroundings {
  std::map<std::string, std::string> values;  ///< Of placeholders, and of Spring's keys.
  std::vector<std::string> profiles;          ///< If there are none, each is answered for.
  TomcatVersion tomcat;
};

/// A file that cannot be read, or that configures no pool, is an error of the reading.
Reading read_pools(const std::vector<std::string>& files, const Surroundings& surroundings,
                   const Budget& budget);

/// Throws BadInput if it is not XML.
void read_server_xml(const std::string& file, std::string_view text,
                     const Surroundings& surroundings, Reading& reading);

/// Calls `make`, and adds the pool that it returns if that can start. Otherwise adds an error.
void add_pool(const std::string& name, const std::function<Pool()>& make, Reading& reading);

/// For Pool::origins: what follows the place of a value that came through these defaults.
std::string unless_set(const std::vector<std::string>& defaulted);

/// Lets the pool keep all its threads. `setting` says so in the words of its file.
void offer_a_fixed_size(Pool& pool, const std::string& setting);

/// A queue of Integer.MAX_VALUE is unbounded.
inline std::optional<int> capacity_of(int size) {
  return size == unlimited ? std::nullopt : std::optional(size);
}

}  // namespace poolproof::advise
