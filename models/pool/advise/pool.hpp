// A Java pool as someone has configured it.
#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "pool/scenario/scenario.hpp"
#include "support/table.hpp"

namespace poolproof::advise {

/// Integer.MAX_VALUE, which Java's pools take for "no limit".
inline constexpr int unlimited = std::numeric_limits<std::int32_t>::max();

enum class Kind : std::uint8_t { jdk, tomcat, tomcat_pre_65454 };

/// All that decides which findings apply.
struct Settings {
  Kind kind = Kind::jdk;
  scenario::PoolShape shape;
  bool no_keep_alive = false;
  bool renews = false;  ///< Something calls Tomcat's contextStopping.

  [[nodiscard]] bool is_tomcat() const { return kind != Kind::jdk; }
  bool operator==(const Settings&) const = default;
};

/// An edit of the configuration, which may do away with some findings.
struct Change {
  std::string words;  ///< What to write, and its price.
  void (*apply)(Settings&);
};

struct Pool {
  std::string name;
  Settings settings;
  std::vector<Row> origins;        ///< Each key, its value, and "FILE:LINE" or "default".
  std::vector<std::string> traps;  ///< Where the configuration does not do what it seems to.
  std::vector<Change> changes;
};

/// What some files configure.
struct Reading {
  std::vector<Pool> pools;
  std::vector<std::string> notes;   ///< What was assumed, and what is left out.
  std::vector<std::string> errors;  ///< Each leaves a file or a pool unanswered.
};

}  // namespace poolproof::advise
