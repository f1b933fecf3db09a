// A failing schedule as one word, for POOLPROOF_REPLAY: SEARCH:PROPERTY:CHOICE.CHOICE...
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <poolproof/checker/trace.hpp>

namespace poolproof::check::detail {

/// The name of the one search of a program whose `main` is the body.
inline constexpr const char* whole_program = "main";

struct Schedule {
  std::string search;
  std::string property;
  checker::Choices choices;
};

std::string to_word(const Schedule& schedule);
std::optional<Schedule> from_word(std::string_view word);

}  // namespace poolproof::check::detail
