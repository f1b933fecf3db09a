// Which releases of Tomcat have which fix or attribute.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <string_view>

namespace poolproof::advise {

/// The last three are attributes of a Connector.
enum class Feature : std::uint8_t {
  fix_for_65454,
  use_virtual_threads,
  threads_max_idle_time,
  max_queue_size
};

class TomcatVersion {
 public:
  /// One that has every feature.
  TomcatVersion() = default;

  /// `9.0.52` or `10.1.0-M4`. Throws BadInput.
  explicit TomcatVersion(std::string_view text);

  [[nodiscard]] bool has(Feature feature) const;

 private:
  static constexpr int last = std::numeric_limits<int>::max();

  std::array<int, 2> branch_{last, last};
  std::array<int, 2> release_{last, last};  ///< With its milestone, or `last` for a final one.
};

}  // namespace poolproof::advise
