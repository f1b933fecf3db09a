#include <algorithm>
#include <set>

#include "cli/commands.hpp"
#include "pool/scenario/validate.hpp"
#include "support/text.hpp"

namespace poolproof::proofs {

std::string Subject::label() const { return report::variant_label(base.name, without); }

std::vector<Subject> subjects_of(const Request& request) {
  std::set<std::string_view> chosen;
  for (const std::string& name : request.variants)
    chosen.insert(scenario::variant_named(name).name);
  std::vector<Subject> subjects;
  for (const NamedVariant& named : named_variants) {
    if (chosen.empty() || chosen.contains(named.name)) subjects.push_back({named, named.variant});
  }

  for (const std::string& name : request.without) {
    const Repair repair = scenario::repair_named(name);
    const auto has_it = [&](const Subject& subject) { return subject.base.variant.has(repair); };
    if (std::ranges::none_of(subjects, has_it)) {
      throw BadInput("no chosen variant has the repair " + quote(name));
    }
    for (Subject& subject : subjects) {
      if (!subject.variant.has(repair)) continue;
      subject.variant = subject.variant.without(repair);
      subject.without.emplace_back(repair_names.at(static_cast<std::size_t>(repair)));
    }
  }
  return subjects;
}

}  // namespace poolproof::proofs
