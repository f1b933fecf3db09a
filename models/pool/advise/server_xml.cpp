// The pools of Tomcat's server.xml: each Executor, and each Connector that makes its own.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "pool/advise/read.hpp"
#include "pool/advise/values.hpp"
#include "pool/advise/xml.hpp"
#include "support/text.hpp"

namespace poolproof::advise {
namespace {

/// Where StandardThreadExecutor and AbstractEndpoint differ.
struct Maker {
  std::string_view element;
  int min_spare;
  const char* idle_time;
  bool lowers_core_to_max;
};

constexpr Maker executor_maker{"Executor", 25, "maxIdleTime", false};
constexpr Maker connector_maker{"Connector", 10, "threadsMaxIdleTime", true};
constexpr int usual_max_threads = 200;
constexpr int usual_idle_milliseconds = 60'000;

constexpr std::array<std::pair<std::string_view, Feature>, 3> later_attributes{
    {{"useVirtualThreads", Feature::use_virtual_threads},
     {"threadsMaxIdleTime", Feature::threads_max_idle_time},
     {"maxQueueSize", Feature::max_queue_size}}};

/// Tomcat finds a setter by the attribute's name, with its first letter in either case.
std::string as_tomcat_spells(const std::string& attribute) {
  return lower_case(attribute.substr(0, 1)) + attribute.substr(1);
}

bool looks_like_a_pool_setting(const std::string& attribute) {
  constexpr std::array<std::string_view, 9> words{
      "maxthreads", "minsparethreads",    "maxqueuesize", "maxidletime",   "maxsparethreads",
      "minthreads", "threadsmaxidletime", "maxthread",    "minsparethread"};
  return std::ranges::count(words, keyword(attribute)) > 0;
}

class ServerReader {
 public:
  ServerReader(const Surroundings& surroundings, Reading& reading)
      : surroundings_(surroundings), reading_(reading) {}

  void read(const std::vector<Element>& elements) {
    for (const Element& element : elements) {
      const auto type = element.attributes.find("className");
      if (element.path != "Server/Listener" || type == element.attributes.end()) continue;
      renews_ = renews_ || type->second.ends_with("ThreadLocalLeakPreventionListener");
    }
    for (const Element& element : elements) {
      try {
        read(element);
      } catch (const BadInput& error) {
        add_once(reading_.errors, element.place + ": " + error.what());
      }
    }
    end_service();
  }

 private:
  struct Shared {
    std::string name;
    std::optional<std::size_t> pool;  ///< Its place in the reading, if it is there.
    bool is_used = false;
  };

  void read(const Element& element) {
    if (element.path == "Server/Service") end_service();
    if (element.path == "Server/Service/Executor") read_executor(element);
    if (element.path == "Server/Service/Connector") read_connector(element);
    if (element.path == "Server/&" || element.path == "Server/Service/&") {
      throw BadInput(
          fmt::format("the entity {} is not fetched, and may hold a pool; paste its text in",
                      quote(element.attributes.at("name"))));
    }
    if (element.path == outside_dtd) {
      throw BadInput("its DTD is not fetched, and may give an attribute its value; paste it in");
    }
    if (element.path.find('/') == std::string::npos && element.path != "Server") {
      throw BadInput(
          fmt::format("configures no pool: its root is {}, not `Server`", quote(element.path)));
    }
  }

  void read_executor(const Element& element) {
    Shared& shared = executors_.emplace_back(Shared{label(element, "name")});
    const std::string type = value(element, "className").value_or(Expansion{}).text;
    if (type == "org.apache.catalina.core.StandardVirtualThreadExecutor") {
      reading_.notes.push_back(element.place + ": this Executor has virtual threads, and no pool.");
      return;
    }
    if (!type.empty() && type != "org.apache.catalina.core.StandardThreadExecutor") {
      throw BadInput(fmt::format("nothing is known of the class {}", quote(type)));
    }
    const std::size_t place = reading_.pools.size();
    add(element, executor_maker, shared.name, {});
    if (reading_.pools.size() > place) shared.pool = place;
  }

  void read_connector(const Element& element) {
    std::vector<std::string> traps;
    if (const auto name = executor_of(element)) {
      const auto shared = std::ranges::find(executors_, name->text, &Shared::name);
      if (shared != executors_.end()) return share(*shared, element);
      traps.push_back(fmt::format(
          "No Executor above it in its Service is named {}, so Tomcat gives it a pool of its own, "
          "without a warning.",
          quote(name->text)));
    }
    for (const auto& [attribute, text] : element.attributes) {
      if (!is_too_new(element, as_tomcat_spells(attribute))) continue;
      traps.push_back(
          fmt::format("This version of Tomcat ignores {} on a Connector.", quote(attribute)));
    }
    if (lower_case(value(element, "useVirtualThreads").value_or(Expansion{}).text) == "true") {
      reading_.notes.push_back(element.place +
                               ": this Connector has virtual threads, and no pool.");
      return;
    }
    add(element, connector_maker, label(element, "port"), traps);
  }

  std::optional<Expansion> executor_of(const Element& connector) try {
    return value(connector, "executor");
  } catch (const BadInput&) {
    for (Shared& shared : executors_) shared.is_used = true;  // It may name any of them.
    throw;
  }

  [[nodiscard]] bool is_too_new(const Element& element, std::string_view attribute) const {
    return element.path.ends_with("/Connector") &&
           std::ranges::any_of(later_attributes, [&](const auto& later) {
             return later.first == attribute && !surroundings_.tomcat.has(later.second);
           });
  }

  void share(Shared& shared, const Element& connector) {
    shared.is_used = true;
    for (const auto& [attribute, text] : connector.attributes) {
      if (!shared.pool || !looks_like_a_pool_setting(attribute)) continue;
      reading_.pools[*shared.pool].traps.push_back(
          fmt::format("{} of the Connector at {} is ignored, since it uses this Executor.",
                      quote(attribute), connector.place));
    }
  }

  void end_service() {
    for (const Shared& shared : executors_) {
      if (shared.is_used || !shared.pool) continue;
      Pool& pool = reading_.pools[*shared.pool];
      pool.settings.renews = false;  // The listener reaches a pool through its connectors.
      pool.traps.emplace_back(
          "No Connector below it in its Service names it in `executor`, so it serves no request.");
    }
    executors_.clear();
  }

  void add(const Element& element, const Maker& maker, const std::string& name,
           const std::vector<std::string>& traps) {
    const auto make = [&] { return pool_of(element, maker, {.traps = traps}); };
    add_pool(fmt::format("{} {} ({})", maker.element, name, element.place), make, reading_);
  }

  [[nodiscard]] Pool pool_of(const Element& element, const Maker& maker, Pool pool) const {
    const auto number = [&](const std::string& attribute, int usual) {
      try {
        const auto given = value(element, attribute);
        const int size = given ? java_int(given->text) : usual;
        pool.origins.push_back({attribute, std::to_string(size),
                                given ? element.place + unless_set(given->defaulted) : "default"});
        return size;
      } catch (const BadInput& error) {
        throw BadInput(attribute + ": " + error.what());
      }
    };
    scenario::PoolShape shape;
    shape.core = number("minSpareThreads", maker.min_spare);
    shape.max = number("maxThreads", usual_max_threads);
    shape.queue = capacity_of(number("maxQueueSize", unlimited));
    const int idle = number(maker.idle_time, usual_idle_milliseconds);
    if (idle < 0)
      throw BadInput(fmt::format("the pool cannot start: {} is below 0", maker.idle_time));
    if (maker.lowers_core_to_max && shape.core > shape.max && shape.max > 0) {
      pool.traps.emplace_back("minSpareThreads is above maxThreads, and Tomcat lowers it to that.");
      shape.core = shape.max;
    }
    for (const auto& [attribute, text] : element.attributes) {
      const std::string spelt = as_tomcat_spells(attribute);
      const auto is_it = [&](const Row& row) { return row[0] == spelt; };
      if (!looks_like_a_pool_setting(attribute) || std::ranges::any_of(pool.origins, is_it))
        continue;
      pool.traps.push_back(fmt::format("Tomcat ignores {} here.", quote(attribute)));
    }
    pool.settings = {Kind::tomcat, shape, idle == 0, renews_};
    offer_a_fixed_size(pool, fmt::format("minSpareThreads=\"{}\"", shape.max));
    pool.changes.push_back(
        {"set `renewThreadsWhenStoppingContext=\"false\"` on each Context, which lets a stopped "
         "application's thread-locals stay",
         [](Settings& settings) { settings.renews = false; }});
    return pool;
  }

  [[nodiscard]] std::optional<Expansion> value(const Element& element,
                                               const std::string& name) const {
    const auto lookup = [&](const std::string& key) -> std::optional<std::string> {
      const auto found = surroundings_.values.find(key);
      return found == surroundings_.values.end() ? std::nullopt : std::optional(found->second);
    };
    if (is_too_new(element, name)) return std::nullopt;
    // The digester itself reads these two, and takes no other spelling.
    const bool is_exact = name == "executor" || name == "className";
    for (const auto& [attribute, text] : element.attributes) {
      if ((is_exact ? attribute : as_tomcat_spells(attribute)) == name)
        return expand(text, ":-", lookup);
    }
    return std::nullopt;
  }

  /// A value that only names the element. A placeholder with no value stays as it is written.
  [[nodiscard]] std::string label(const Element& element, const std::string& name) const try {
    return value(element, name).value_or(Expansion{"with no " + name}).text;
  } catch (const BadInput&) {
    const auto found = element.attributes.find(name);
    return found == element.attributes.end() ? name : found->second;
  }

  const Surroundings& surroundings_;
  Reading& reading_;
  std::vector<Shared> executors_;  ///< Of this Service, so far.
  bool renews_ = false;
};

}  // namespace

void read_server_xml(const std::string& file, std::string_view text,
                     const Surroundings& surroundings, Reading& reading) {
  ServerReader(surroundings, reading).read(read_elements(file, text));
}

}  // namespace poolproof::advise
