#include <algorithm>

#include "cli/commands.hpp"
#include "support/text.hpp"

namespace poolproof::proofs {

void add_subject_options(CLI::App& command, Request& request) {
  report::add_value(command, "--variant", "V", request.variants,
                    "A variant; the default is all five")
      ->allow_extra_args(false);
  report::add_value(command, "--without", "REPAIR", request.without, "Switch a repair off")
      ->allow_extra_args(false);
}

std::vector<Subject> subjects_of(const Request& request) {
  std::vector<Subject> subjects;
  for (const scenario::Tuned& tuned : scenario::tune(request.variants)) subjects.push_back({tuned});

  for (const std::string& name : request.without) {
    const Repair repair = scenario::repair_named(name);
    const auto has_it = [&](const Subject& subject) { return subject.base.has(repair); };
    if (std::ranges::none_of(subjects, has_it)) {
      throw BadInput("no chosen variant has the repair " + quote(name));
    }
    for (Subject& subject : subjects) {
      if (!subject.variant.has(repair)) continue;
      subject.variant = subject.variant.without(repair);
      subject.without.emplace_back(word_for(repair, repair_names));
    }
  }
  return subjects;
}

}  // namespace poolproof::proofs
