// What the command line says of the pools, as it was typed.
#pragma once

#include <string>
#include <vector>

#include "pool/advise/pool.hpp"
#include "support/budget.hpp"

namespace poolproof::advise {

/// An empty text is a flag that was not given.
struct Flags {
  // A constructor's arguments, and what is then done to that pool.
  std::string pool;
  std::string core;
  std::string max;
  std::string queue;
  std::string keep_alive;
  bool core_timeout = false;
  bool renewal = false;

  // What files do not say.
  std::string rejection;
  std::string tomcat_version;
  std::vector<std::string> profiles;
  std::vector<std::string> values;  ///< NAME=VALUE
};

/// The files' pools, and then the constructor's if there is one. Throws BadInput for a bad flag.
Reading read_request(const std::vector<std::string>& files, const Flags& flags,
                     const Budget& budget);

}  // namespace poolproof::advise
