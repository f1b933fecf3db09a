// Whether our pool can follow the JVM through one script, found out as cheaply as may be.
#pragma once

#include "jvm/stepwise.hpp"
#include "jvm/upstream.hpp"

namespace poolproof::jvm {

/// A short script is much cheaper to search in full, so a suspect is shrunk first. If the short
/// one differs, it replaces `script`.
Comparison judge_script(scenario::Scenario& script, Variant variant, Upstream& upstream,
                        const Budget& budget);

}  // namespace poolproof::jvm
