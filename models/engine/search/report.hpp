// All that a helper has found outside the memory that it shares, and its way back as MessagePack.
#pragma once

#include <functional>
#include <string>

#include "engine/reduce/conflicts.hpp"
#include "engine/reduce/suspects.hpp"
#include "engine/state/findings.hpp"

namespace poolproof::checker::detail {

struct Report {
  Findings findings;
  Conflicts::Lessons lessons;
  std::string exhausted;  ///< As in Budget.
  std::string refusal;    ///< What the program said to model::refuse.
  bool bound_mattered = false;
  Suspects::Records suspects;
};

std::string encode_report(const Report& report);

/// `bytes` is any number of encoded reports, end to end.
void decode_reports(const std::string& bytes, const std::function<void(const Report&)>& receive);

}  // namespace poolproof::checker::detail
