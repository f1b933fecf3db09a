// From a Scenario to TOML.
#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "pool/scenario/format.hpp"
#include "pool/scenario/toml.hpp"

namespace poolproof::scenario {
namespace {

std::string toml_text(std::string_view text) {
  std::ostringstream out;
  out << toml::toml_formatter(toml::value(std::string(text)),
                              toml::format_flags::allow_unicode_strings);
  return out.str();
}

std::string toml_key(std::string_view name) {
  const bool bare = std::ranges::all_of(
      name, [](unsigned char c) { return std::isalnum(c) != 0 || c == '-' || c == '_'; });
  return bare ? std::string(name) : toml_text(name);
}

template <class Texts>
std::string toml_list(std::string_view key, const Texts& texts) {
  constexpr std::size_t line_width = 100;
  std::vector<std::string> items(texts.size());
  std::ranges::transform(texts, items.begin(), toml_text);
  std::string line = fmt::format("{} = [{}]\n", toml_key(key), fmt::join(items, ", "));
  if (display_width(line) <= line_width || items.empty()) return line;
  return fmt::format("{} = [\n  {},\n]\n", toml_key(key), fmt::join(items, ",\n  "));
}

std::string toml_steps(std::string_view key, const std::vector<Step>& steps) {
  std::vector<std::string> texts(steps.size());
  std::ranges::transform(steps, texts.begin(), to_string);
  return toml_list(key, texts);
}

std::string toml_scripts(std::string_view heading, const std::vector<Script>& scripts) {
  std::string out = scripts.empty() ? "" : fmt::format("\n[{}]\n", heading);
  for (const Script& script : scripts) out += toml_steps(script.name, script.steps);
  return out;
}

std::string toml_pool(const PoolShape& pool) {
  std::string out = fmt::format("[pool]\ncore = {}\nmax = {}\n", pool.core, pool.max);
  if (pool.queue) out += fmt::format("queue = {}\n", *pool.queue);
  if (pool.order == QueueOrder::priority) out += "order = \"priority\"\n";
  if (pool.core_timeout) out += "core_timeout = true\n";
  if (pool.rejection != PoolShape().rejection) {
    out += fmt::format("rejection = \"{}\"\n", word_for(pool.rejection, rejection_names));
  }
  return out;
}

}  // namespace

std::string to_toml(const Scenario& scenario) {
  std::string out;
  if (!scenario.description.empty()) {
    out += fmt::format("description = {}\n", toml_text(scenario.description));
  }
  if (!scenario.variants.empty()) out += toml_list("variants", scenario.variants);
  if (scenario.bound != Scenario{}.bound) {
    out += scenario.bound ? fmt::format("bound = {}\n", *scenario.bound) : "bound = \"none\"\n";
  }
  if (!scenario.setup.empty()) out += toml_steps("setup", scenario.setup);
  if (!out.empty()) out += '\n';
  out += toml_pool(scenario.pool);
  out += toml_scripts("tasks", scenario.tasks);
  out += toml_scripts("threads", scenario.threads);
  if (!scenario.expect.empty()) out += "\n[expect]\n";
  for (const auto& [variant, properties] : scenario.expect) out += toml_list(variant, properties);
  return out;
}

}  // namespace poolproof::scenario
