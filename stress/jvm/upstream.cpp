#include "jvm/upstream.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "jvm/snapshot.hpp"
#include "pool/scenario/format.hpp"
#include "pool/scenario/validate.hpp"

namespace poolproof::jvm {
namespace {

constexpr const char* no_jdk =
    "this needs a JDK's java and javac on the PATH; install the Debian package "
    "default-jdk-headless";

void require_tomcat(const std::string& classpath) {
  for (const std::string& entry : split(classpath, ":")) {
    if (std::filesystem::exists(entry)) continue;
    throw BadInput(entry + " is missing; install the Debian package libtomcat10-java");
  }
}

/// The driver is compiled against the very classes that it will run, so the build needs no Java.
Process start_driver(const std::string& tomcat, const std::string& classes) {
  require_tomcat(tomcat);
  const std::filesystem::path sources = shared_file("jvm");
  Process compiler({"javac", "-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-proc:none", "-cp",
                    tomcat, "-sourcepath", sources, "-d", classes, sources / "Driver.java"},
                   no_jdk);
  if (compiler.finish() != 0) {
    throw BadInput(
        "the driver does not compile; it needs JDK 17 and Tomcat 10.1 or later, as in the Debian "
        "packages default-jdk-headless and libtomcat10-java");
  }
  return {{"java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xlog:disable",
           "--add-opens=java.base/java.util.concurrent=ALL-UNNAMED", "-cp", classes + ':' + tomcat,
           "Driver"},
          no_jdk};
}

using nlohmann::json;

json json_of(const std::vector<scenario::Step>& steps) {
  json list = json::array();
  for (const scenario::Step& step : steps) {
    list.push_back({{"verb", spelling(step.verb)}, {"name", step.name}, {"number", step.number}});
  }
  return list;
}

json json_of(const std::vector<scenario::Script>& scripts) {
  json list = json::array();
  for (const auto& [name, steps] : scripts) {
    list.push_back({{"name", name}, {"steps", json_of(steps)}});
  }
  return list;
}

/// What driver/Plan.java reads.
json json_of(const scenario::Scenario& scenario) {
  const scenario::PoolShape& pool = scenario.pool;
  return {{"pool",
           {{"core", pool.core},
            {"max", pool.max},
            {"queue", pool.queue ? json(*pool.queue) : json(nullptr)},
            {"order", word_for(pool.order, scenario::order_names)},
            {"core_timeout", pool.core_timeout},
            {"rejection", word_for(pool.rejection, scenario::rejection_names)}}},
          {"setup", json_of(scenario.setup)},
          {"tasks", json_of(scenario.tasks)},
          {"threads", json_of(scenario.threads)}};
}

}  // namespace

std::string installed_tomcat() {
  const auto jar = [](int version, const char* part) {
    return fmt::format("/usr/share/java/tomcat{}-{}.jar", version, part);
  };
  using std::filesystem::exists;
  const int version = !exists(jar(10, "util")) && exists(jar(11, "util")) ? 11 : 10;
  return jar(version, "util") + ':' + jar(version, "juli");
}

std::optional<std::string_view> upstream_lacks(Variant variant,
                                               const scenario::Scenario& scenario) {
  using scenario::Verb;
  const auto steps = scenario::steps_of(scenario);
  const auto uses = [&](Verb verb) {
    return std::ranges::count(steps, verb, &scenario::Step::verb) > 0;
  };
  if (uses(Verb::destroy)) return "destructor";
  if (uses(Verb::await_idle)) return "await-idle";
  if (uses(Verb::execute_timed)) return "timed-submission";
  const auto awaits_its_pool = [](const scenario::Script& task) {
    return std::ranges::count(task.steps, Verb::await_termination, &scenario::Step::verb) > 0;
  };
  // Java's task hangs, with or without our patches. A hardened variant refuses the call.
  if (!variant.is_faithful() && std::ranges::any_of(scenario.tasks, awaits_its_pool)) {
    return "awaits-own-pool";
  }
  if (scenario.pool.order == QueueOrder::priority &&
      (variant.threads_first() || scenario.pool.queue)) {
    return "priority-queue";
  }
  if (!uses(Verb::renew_threads)) return std::nullopt;
  if (uses(Verb::throw_after)) return "renewal-and-after-hook";
  const auto ends_keep_alive = [](const scenario::Step* step) {
    return step->verb == Verb::set_keep_alive && step->number == 0;
  };
  // Both pools then spin, so neither comes to rest.
  if (std::ranges::any_of(steps, ends_keep_alive)) return "renewal-spin";
  return std::nullopt;
}

Upstream::Upstream(const std::string& tomcat_classpath)
    : driver_(start_driver(tomcat_classpath, classes_ / ".")) {
  json::parse(next_answer()).get_to(versions_);
}

std::vector<std::string> Upstream::outcomes(const scenario::Scenario& scenario, Variant variant,
                                            int races) {
  const scenario::Plan plan(scenario);
  std::vector<std::string> outcomes = ask(scenario, variant, races);
  for (std::string& outcome : outcomes) outcome = with_task_names(plan, outcome);
  return outcomes;
}

std::vector<std::string> Upstream::ask(const scenario::Scenario& scenario, Variant variant,
                                       int races) {
  const char* const pool = variant.threads_first() ? "tomcat" : "jdk";
  driver_.write_line(
      json{{"pool", pool}, {"races", races}, {"scenario", json_of(scenario)}}.dump());
  const auto answer = json::parse(next_answer());
  for (const auto& name : answer.at("departures")) ++departures_[name.get<std::string>()];
  return answer.at("seen").get<std::vector<std::string>>();
}

std::string Upstream::next_answer() {
  std::optional<std::string> line = driver_.read_line();
  if (!line) throw std::runtime_error("the JVM has ended without an answer");
  return *line;
}

}  // namespace poolproof::jvm
