// The pinned table of results: every theorem is proved, except for these.
#pragma once

#include <array>
#include <string_view>

#include "model/claims.hpp"
#include "pool/scenario/property.hpp"

namespace poolproof::proofs {

struct KnownViolation {
  std::string_view variant;
  std::string_view property;
  std::string_view scenario;  ///< One in the catalogue that shows it in the code itself.
};

inline constexpr auto known_violations = std::to_array<KnownViolation>({
    {"jdk", scenario::property::no_lost_task, "shutdown-backout"},
    {"jdk", scenario::property::no_stranding, "below-core-stall"},
    {"jdk", scenario::property::replacement_worker, "below-core-stall"},
    {"jdk", scenario::property::termination, "shutdown-backout"},
    {"jdk", eventual_start, "shutdown-backout"},
    {"jdk", eventual_termination, "shutdown-backout"},
    {"tomcat-pre-65454", scenario::property::no_lost_task, "forced-task-blocks-owner"},
    {"tomcat-pre-65454", scenario::property::no_stranding, "bug-65454"},
    {"tomcat-pre-65454", scenario::property::replacement_worker, "bug-65454"},
    {"tomcat-pre-65454", scenario::property::termination, "forced-task-blocks-owner"},
    {"tomcat-pre-65454", scenario::property::submitted_count, "refused-after-shutdown"},
    {"tomcat-pre-65454", eventual_start, "forced-task-blocks-owner"},
    {"tomcat-pre-65454", eventual_termination, "forced-task-blocks-owner"},
    {"tomcat", scenario::property::no_lost_task, "force-no-worker"},
    {"tomcat", scenario::property::no_stranding, "stranded-after-fix"},
    {"tomcat", scenario::property::termination, "force-no-worker"},
    {"tomcat", scenario::property::submitted_count, "submitted-drift"},
    {"tomcat", eventual_start, "force-no-worker"},
    {"tomcat", eventual_termination, "force-no-worker"},
});

}  // namespace poolproof::proofs
