// How the runtime says what it could not follow.
#include <poolproof/checker/model.hpp>

#include "frontends/instrumented/runtime.hpp"
#include "frontends/testkit/front_end.hpp"
#include "frontends/testkit/story.hpp"

namespace poolproof::instrumented {

void refuse_because(std::string (*cause)(const void*), const void* argument) {
  struct Refusal {
    std::string (*cause)(const void*);
    const void* argument;
  };
  const Refusal refusal{cause, argument};
  const auto limit = [](const void* given) {
    const auto& [its_cause, its_argument] = *static_cast<const Refusal*>(given);
    const std::string place = check::detail::users_line();
    return its_cause(its_argument) + (place.empty() ? "" : ", at " + place);
  };
  give_up(limit, &refusal);
}

void refuse(const char* what) {
  refuse_because([](const void* text) { return std::string(static_cast<const char*>(text)); },
                 what);
}

void add_caveat(std::string_view sentence) {
  std::array<char, 256> outcome{check::detail::caveat_mark};
  checker::model::record_outcome(
      {outcome.data(), 1 + sentence.copy(&outcome[1], outcome.size() - 1)});
}

}  // namespace poolproof::instrumented
