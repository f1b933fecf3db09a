// The two pools that Spring Boot makes from its properties: Tomcat's, and the task executor.
#include "pool/advise/spring.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "support/text.hpp"

namespace poolproof::advise {
namespace {

namespace key {
constexpr std::string_view min_spare = "server.tomcat.threads.min-spare";
constexpr std::string_view max = "server.tomcat.threads.max";
constexpr std::string_view max_queue = "server.tomcat.threads.max-queue-capacity";
constexpr std::string_view old_min_spare = "server.tomcat.min-spare-threads";
constexpr std::string_view old_max = "server.tomcat.max-threads";
constexpr std::string_view core_size = "spring.task.execution.pool.core-size";
constexpr std::string_view max_size = "spring.task.execution.pool.max-size";
constexpr std::string_view capacity = "spring.task.execution.pool.queue-capacity";
constexpr std::string_view core_timeout = "spring.task.execution.pool.allow-core-thread-timeout";
constexpr std::string_view keep_alive = "spring.task.execution.pool.keep-alive";
constexpr std::array all{min_spare, max,      max_queue, old_min_spare, old_max,
                         core_size, max_size, capacity,  core_timeout,  keep_alive};
}  // namespace key

/// Reads one pool's keys, and keeps where each value came from.
class Binder {
 public:
  explicit Binder(const Environment& environment) : environment_(environment) {
    if (!environment.conflict.empty()) throw BadInput(environment.conflict);
  }

  /// With `old_keys`, as Boot read them until 2.4.
  Pool tomcat(bool old_keys) {
    const auto either = [&](std::string_view now, std::string_view once) {
      return old_keys && environment_.find(once) != nullptr ? once : now;
    };
    scenario::PoolShape shape;
    shape.core = positive(either(key::min_spare, key::old_min_spare), 10);
    shape.max = positive(either(key::max, key::old_max), 200);
    shape.queue = old_keys ? std::nullopt : capacity_of(positive(key::max_queue, unlimited));
    if (shape.core > shape.max) {
      pool_.traps.emplace_back(
          "The spare threads are above the max, and Tomcat lowers them to that.");
      shape.core = shape.max;
    }
    for (const std::string_view old : {key::old_min_spare, key::old_max}) {
      if (old_keys || environment_.find(old) == nullptr) continue;
      pool_.traps.push_back(fmt::format("Boot ignores {} from 2.5 on. The key is now `{}`.",
                                        quote(old),
                                        old == key::old_max ? key::max : key::min_spare));
    }
    pool_.settings = {Kind::tomcat, shape};
    offer_a_fixed_size(
        pool_, fmt::format("{}={}", old_keys ? key::old_min_spare : key::min_spare, shape.max));
    return pool_;
  }

  Pool task_executor() {
    scenario::PoolShape shape;
    shape.core = bind(key::core_size, "8", java_int);
    shape.max = bind(key::max_size, std::to_string(unlimited), java_int);
    shape.queue =
        capacity_of(std::max(bind(key::capacity, std::to_string(unlimited), java_int), 0));
    shape.core_timeout = bind(key::core_timeout, "true", spring_boolean);
    const double seconds = bind(key::keep_alive, "60s", spring_seconds);
    if (seconds < 0) throw BadInput("the pool cannot start: its keep-alive is below 0");
    // Boot passes on whole seconds.
    if (seconds > 0 && seconds < 1) {
      pool_.traps.emplace_back(
          "The keep-alive is rounded down to 0 seconds. A bare number is milliseconds.");
      pool_.origins.back()[2] += ", under a second";
    }
    pool_.settings = {Kind::jdk, shape, seconds < 1};
    pool_.changes.push_back(
        {fmt::format("set `{}=false`, which keeps the core threads alive", key::core_timeout),
         [](Settings& settings) { settings.shape.core_timeout = false; }});
    return pool_;
  }

 private:
  template <class Value>
  Value bind(std::string_view name, const std::string& usual, Value (*parse)(std::string_view)) {
    const Property* const given = environment_.find(name);
    if (given == nullptr) {
      pool_.origins.push_back({std::string(name), usual, "default"});
      return parse(usual);
    }
    try {
      const Expansion value = expand(*given, environment_);
      const std::string text(trimmed(value.text));
      pool_.origins.push_back(
          {std::string(name), text, given->place + unless_set(value.defaulted)});
      return parse(text);
    } catch (const BadInput& error) {
      throw BadInput(fmt::format("{}: {}: {}", given->place, given->key, error.what()));
    }
  }

  /// Boot passes on only a size above 0. Tomcat's own default is the same as Boot's.
  int positive(std::string_view name, int usual) {
    const int size = bind(name, std::to_string(usual), java_int);
    if (size > 0) return size;
    pool_.traps.push_back(
        fmt::format("Boot ignores {} unless it is above 0, and the default stands.", quote(name)));
    return usual;
  }

  const Environment& environment_;
  Pool pool_;
};

std::string without_dots(std::string text) {
  std::erase(text, '.');
  return text;
}

/// Whether a canonical key is the known one with a level too many or too few, as a slip in YAML's
/// indentation makes it.
bool is_misplaced(const std::string& name, const std::string& known) {
  const std::string dotted = '.' + known;
  for (std::size_t dot = 0; dotted.find('.', dot + 1) != std::string::npos;) {
    const std::size_t next = dotted.find('.', dot + 1);
    if (dotted.substr(0, dot) + dotted.substr(next) == '.' + name) return true;
    dot = next;
  }
  return name.ends_with(dotted);
}

/// Boot binds what it knows, and says nothing of the rest.
void note_ignored_keys(const Environment& environment, Reading& reading) {
  for (const auto& [name, property] : environment.properties) {
    const bool is_variable = environment.variables.contains(property.key);
    bool is_known =
        name.starts_with("spring.task.execution.pool.shutdown.") || property.value.empty();
    bool is_near = name.starts_with("server.tomcat.thread") ||
                   name.starts_with("spring.task.execution.pool.") ||
                   property.key.starts_with("SERVER_TOMCAT_THREAD");
    std::vector<std::string_view> meant(key::all.begin(), key::all.end());
    for (const std::string_view known : key::all) {
      is_known = is_known || canonical(known) == name ||
                 (is_variable && std::ranges::count(variables_for(known), property.key) > 0);
      const bool is_slip =
          without_dots(canonical(known)) == without_dots(name) ||
          (environment.find(known) == nullptr && is_misplaced(name, canonical(known)));
      if (is_slip) meant = {known};
      is_near = is_near || is_slip;
    }
    if (is_known || !is_near) continue;
    add_once(reading.notes,
             fmt::format("{}: Boot ignores {}{}", property.place, quote(property.key),
                         suggestion(printable(property.key), meant)));
  }
}

void note_virtual_threads(const Environment& environment, Reading& reading) {
  const Property* const threads = environment.find("spring.threads.virtual.enabled");
  if (threads == nullptr) return;
  std::string doubt;
  try {
    if (!spring_boolean(trimmed(expand(*threads, environment).text))) return;
  } catch (const BadInput& error) {
    doubt = fmt::format(" Whether they are on is not known: {}.", error.what());
  }
  add_once(reading.notes,
           fmt::format("{}: with virtual threads on, Boot 3.2 or later on Java 21 or later makes "
                       "neither pool, and no finding applies. These answers are for where that is "
                       "not so.{}",
                       threads->place, doubt));
}

void note_the_rest(const Environment& environment, Reading& reading) {
  note_ignored_keys(environment, reading);
  if (const Property* imports = environment.find("spring.config.import")) {
    add_once(reading.notes, fmt::format("{}: {} is not read, and may override these settings.",
                                        imports->place, quote(imports->value)));
  }
  if (environment.has_under("spring.task.scheduling.")) {
    add_once(reading.notes,
             "spring.task.scheduling makes a ScheduledThreadPoolExecutor, which is not modelled.");
  }
  if (const Property* capacity = environment.find(key::max_queue)) {
    add_once(reading.notes,
             fmt::format("{}: Boot reads {} from 3.3 on. Before that, the queue is unbounded.",
                         capacity->place, quote(capacity->key)));
  }
  note_virtual_threads(environment, reading);
}

/// The pools of one environment.
Reading pools_in(const Environment& environment, const std::string& file) {
  Reading reading;
  const auto name = [&](std::string_view pool, std::string_view boot) {
    const std::string profile =
        environment.profiles.empty() ? "" : ", profile " + environment.profiles;
    return fmt::format("{} ({}{}{})", pool, file, boot, profile);
  };
  const bool has_old_keys =
      environment.find(key::old_max) != nullptr || environment.find(key::old_min_spare) != nullptr;
  if (has_old_keys) {
    add_pool(
        name("server.tomcat", ", until Boot 2.4"), [&] { return Binder(environment).tomcat(true); },
        reading);
  }
  if (has_old_keys || environment.has_under("server.tomcat.")) {
    add_pool(
        name("server.tomcat", has_old_keys ? ", from Boot 2.5" : ""),
        [&] { return Binder(environment).tomcat(false); }, reading);
  }
  if (environment.has_under("spring.task.execution.")) {
    add_pool(
        name("spring.task.execution", ""), [&] { return Binder(environment).task_executor(); },
        reading);
  }
  return reading;
}

void note_files(const std::vector<Document>& documents, Reading& reading) {
  bool has_plain_file = false;
  for (const Document& document : documents) {
    has_plain_file = has_plain_file || profile_of_file(document.file).empty();
    if (!document.behind_byte_order_mark) continue;
    reading.notes.push_back(fmt::format(
        "{}: Boot takes the byte-order mark for a part of the first key, and so ignores {}. The "
        "answers are for the file saved without the mark.",
        document.file, quote(document.properties.front().key)));
  }
  if (has_plain_file) return;
  reading.notes.push_back(documents.front().file +
                          ": its application.properties or .yml was not given, so what it leaves "
                          "unset has Boot's default.");
}

}  // namespace

void read_application(std::vector<Document> documents, const Surroundings& surroundings,
                      Reading& reading) {
  note_files(documents, reading);
  const std::string file = documents.front().file;
  std::vector<Pool> pools;
  std::size_t with_no_profile = 0;  // The first so many stand for any profile that is not named.
  for (const Environment& environment :
       environments_of(std::move(documents), surroundings, reading)) {
    note_the_rest(environment, reading);
    const Reading part = pools_in(environment, file);
    for (const std::string& error : part.errors) add_once(reading.errors, error);
    for (const Pool& pool : part.pools) {
      const auto same = std::ranges::find(pools, pool.origins, &Pool::origins);
      if (same == pools.end()) {
        pools.push_back(pool);
      } else if (static_cast<std::size_t>(same - pools.begin()) >= with_no_profile) {
        same->name.insert(same->name.rfind(')'), " or " + environment.profiles);
      }
    }
    if (environment.profiles.empty()) with_no_profile = pools.size();
  }
  reading.pools.insert(reading.pools.end(), pools.begin(), pools.end());
  const auto is_tomcat = [](const Pool& pool) { return pool.settings.is_tomcat(); };
  if (std::ranges::none_of(pools, is_tomcat)) {
    add_once(reading.notes,
             "For Boot's Tomcat with nothing set: --pool tomcat --core 10 --max 200.");
  }
  if (std::ranges::all_of(pools, is_tomcat)) {
    add_once(
        reading.notes,
        "For Boot's task executor with nothing set: --core 8 --max 2147483647 --core-timeout.");
  }
}

}  // namespace poolproof::advise
