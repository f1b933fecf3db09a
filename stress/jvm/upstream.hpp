// The real pools, in one long-lived JVM. driver/Driver.java is the other end.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <poolproof/variant.hpp>

#include "pool/scenario/scenario.hpp"
#include "support/files.hpp"
#include "support/process.hpp"

namespace poolproof::jvm {

/// The classpath of the system's Tomcat 10, or of 11 where only that is installed.
std::string installed_tomcat();

/// Why upstream's counterpart of the variant cannot play the scenario. Nothing if it can.
std::optional<std::string_view> upstream_lacks(Variant variant, const scenario::Scenario& scenario);

class Upstream {
 public:
  /// Compiles and starts the driver. Throws BadInput, naming the package that is missing.
  explicit Upstream(const std::string& tomcat_classpath);

  /// Plays the setup, and returns a snapshot of each rest. See snapshot.hpp.
  std::vector<std::string> snapshots(const scenario::Scenario& script, Variant variant) {
    return ask(script, variant, 0);
  }

  /// Plays the whole scenario so many times, and returns each outcome as describe_outcome() would.
  std::vector<std::string> outcomes(const scenario::Scenario& scenario, Variant variant, int races);

  /// Of "jdk" and "tomcat".
  [[nodiscard]] const std::map<std::string, std::string>& versions() const { return versions_; }

  /// For each departure that the driver has had to bridge, the number of requests in which it did.
  [[nodiscard]] const std::map<std::string, int>& departures() const { return departures_; }

 private:
  std::vector<std::string> ask(const scenario::Scenario& scenario, Variant variant, int races);
  std::string next_answer();

  ScratchFolder classes_;
  Process driver_;
  std::map<std::string, std::string> versions_;
  std::map<std::string, int> departures_;
};

}  // namespace poolproof::jvm
