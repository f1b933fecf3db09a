// From configured pools to a report: the rules' answers, and the searches that test them.
#pragma once

#include <string>

#include "pool/advise/pool.hpp"
#include "report/command_line.hpp"

namespace poolproof::cli {

struct AdviceRun : report::CommonOptions {
  std::vector<std::string> files;
  std::string out;
  int jobs = 1;
  bool no_search = false;
};

report::Status publish_advice(const advise::Reading& reading, const AdviceRun& run,
                              const Budget& budget);

}  // namespace poolproof::cli
