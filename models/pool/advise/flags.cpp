#include "pool/advise/flags.hpp"

#include <array>

#include "pool/advise/read.hpp"
#include "pool/advise/rules.hpp"
#include "pool/advise/values.hpp"
#include "pool/scenario/format.hpp"

namespace poolproof::advise {
namespace {

template <class Value>
Value flag_value(const std::string& flag, std::string_view text,
                 Value (*parse)(std::string_view)) try {
  return parse(text);
} catch (const BadInput& error) {
  throw BadInput(flag + ": " + error.what());
}

int size_named(std::string_view text) {
  const std::string word = keyword(text);
  return word == "unbounded" || word == "integer.maxvalue" ? unlimited : java_int(text);
}

/// Java's names will do: `CallerRunsPolicy`.
Rejection policy_named(std::string_view word) {
  constexpr std::string_view ending = "policy";
  if (lower_case(word).ends_with(ending)) word.remove_suffix(ending.size());
  return static_cast<Rejection>(pick("policy", word, scenario::rejection_names));
}

bool describes_a_pool(const Flags& flags) {
  return !(flags.pool + flags.core + flags.max + flags.queue + flags.keep_alive).empty() ||
         flags.core_timeout || flags.renewal;
}

Pool constructed(const Flags& flags) {
  if (flags.core.empty() || flags.max.empty()) {
    throw BadInput(
        describes_a_pool(flags)
            ? "a constructor's flags need both --core and --max, and change no file's pool"
            : "give a file, or describe a pool with both --core and --max");
  }
  constexpr std::array<std::string_view, 2> pools{"jdk", "tomcat"};
  Settings settings{.renews = flags.renewal};
  if (!flags.pool.empty()) settings.kind = static_cast<Kind>(pick("pool", flags.pool, pools));
  if (flags.renewal && !settings.is_tomcat()) throw BadInput("--renewal needs --pool tomcat");
  settings.shape.core = flag_value("--core", flags.core, size_named);
  settings.shape.max = flag_value("--max", flags.max, size_named);
  settings.shape.core_timeout = flags.core_timeout;
  if (!flags.queue.empty())
    settings.shape.queue = capacity_of(flag_value("--queue", flags.queue, size_named));
  if (!flags.keep_alive.empty()) {
    const double seconds = flag_value("--keep-alive", flags.keep_alive, spring_seconds);
    if (seconds < 0) throw BadInput("--keep-alive: it is below 0");
    settings.no_keep_alive = seconds == 0;
  }
  require_startable(settings);
  return {"The pool of the flags", settings};
}

Surroundings surroundings_of(const Flags& flags) {
  Surroundings surroundings{.profiles = flags.profiles};
  if (!flags.tomcat_version.empty()) {
    surroundings.tomcat =
        flag_value<TomcatVersion>("--tomcat-version", flags.tomcat_version,
                                  [](std::string_view text) { return TomcatVersion(text); });
  }
  for (const std::string& pair : flags.values) {
    const std::size_t equals = pair.find('=');
    if (equals == std::string::npos) throw BadInput("--set: " + quote(pair) + " is not NAME=VALUE");
    surroundings.values[pair.substr(0, equals)] = pair.substr(equals + 1);
  }
  return surroundings;
}

}  // namespace

Reading read_request(const std::vector<std::string>& files, const Flags& flags,
                     const Budget& budget) {
  const Rejection policy = flags.rejection.empty()
                               ? Rejection::abort
                               : flag_value("--rejection", flags.rejection, policy_named);
  const Surroundings surroundings = surroundings_of(flags);
  const Kind tomcat =
      surroundings.tomcat.has(Feature::fix_for_65454) ? Kind::tomcat : Kind::tomcat_pre_65454;
  Reading reading = read_pools(files, surroundings, budget);
  if (files.empty() || describes_a_pool(flags)) reading.pools.push_back(constructed(flags));
  for (Pool& pool : reading.pools) {
    pool.settings.shape.rejection = policy;
    if (pool.settings.is_tomcat()) pool.settings.kind = tomcat;
  }
  return reading;
}

}  // namespace poolproof::advise
