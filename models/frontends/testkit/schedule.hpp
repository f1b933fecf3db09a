// A failing schedule as one word, for POOLPROOF_REPLAY: SEARCH:PROPERTY:CHOICE.CHOICE...
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <poolproof/checker/trace.hpp>

namespace poolproof::check::detail {

struct Schedule {
  std::string search;
  std::string property;
  checker::Choices choices;
};

std::string to_word(const Schedule& schedule);
std::optional<Schedule> from_word(std::string_view word);

}  // namespace poolproof::check::detail
