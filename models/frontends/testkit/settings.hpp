// The options of a search as words, which the environment and `pool-check run` both give.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>

#include <poolproof/check/search.hpp>

namespace poolproof::check::detail {

struct Settings {
  Mode mode = Mode::explore;
  Options options;
};

struct Setting {
  const char* variable;  ///< "POOLPROOF_BOUND"
  const char* accepts;   ///< To follow "must be".
  bool shapes_replay;    ///< Whether a schedule can be followed only under the same value.
  bool (*read)(std::string_view text, Settings& settings);  ///< Says whether the text is good.
};

std::span<const Setting> all_settings();

/// Throws BadInput, which calls the setting `name`.
void apply(const Setting& setting, std::string_view name, std::string_view text,
           Settings& settings);

/// The settings, with each variable that is set and not empty in place of its own. Throws BadInput,
/// also if no search can have them.
Settings with_environment(Settings settings);

using Environment = std::map<std::string, std::string>;

/// The variables, of those now set, that a replay needs too.
Environment replay_environment();

/// How to follow a schedule again, and under gdb. `command` is already fit for a shell.
std::string replay_instructions(const Environment& environment, std::string_view schedule,
                                std::string_view command);

/// The text as one word of a shell's.
std::string shell_word(std::string_view text);

}  // namespace poolproof::check::detail
