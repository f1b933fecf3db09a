#include "pool/advise/read.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "pool/advise/rules.hpp"
#include "pool/advise/spring.hpp"
#include "pool/advise/values.hpp"
#include "support/files.hpp"

namespace poolproof::advise {
namespace {

constexpr std::size_t largest_file_bytes = std::size_t{512} << 10U;

/// Boot reads `application.*` and `application-PROFILE.*` of one folder as one configuration.
std::string application_of(const std::filesystem::path& file) {
  const std::string stem = file.stem();
  if (stem != "application" && profile_of_file(file).empty()) return file;
  return (std::filesystem::absolute(file).parent_path() / "application").lexically_normal();
}

/// Files that are answered for together.
struct Source {
  std::string key;
  std::vector<std::string> files;
};

void read_source(const Source& source, const Surroundings& surroundings, const Budget& budget,
                 Reading& reading) {
  std::vector<Document> documents;
  for (const std::string& file : source.files) {
    const std::string text = read_file(file, largest_file_bytes, budget);
    const std::string ending = lower_case(std::filesystem::path(file).extension().string());
    if (ending == ".xml") return read_server_xml(file, text, surroundings, reading);
    if (ending != ".properties" && ending != ".yml" && ending != ".yaml") {
      refuse_file(file, "its name must end in .xml, .properties, .yml or .yaml");
    }
    const auto more = ending == ".properties" ? read_properties(file, text) : read_yaml(file, text);
    documents.insert(documents.end(), more.begin(), more.end());
  }
  read_application(std::move(documents), surroundings, reading);
}

}  // namespace

Reading read_pools(const std::vector<std::string>& files, const Surroundings& surroundings,
                   const Budget& budget) {
  std::vector<Source> sources;
  for (const std::string& file : files) {
    const std::string key = lower_case(file).ends_with(".xml") ? file : application_of(file);
    auto source = std::ranges::find(sources, key, &Source::key);
    if (source == sources.end()) source = sources.insert(source, {key});
    add_once(source->files, file);
  }
  Reading reading;
  for (const Source& source : sources) {
    const std::size_t before = reading.pools.size() + reading.errors.size();
    try {
      read_source(source, surroundings, budget, reading);
    } catch (const BadInput& error) {
      reading.errors.emplace_back(error.what());
    }
    if (reading.pools.size() + reading.errors.size() > before) continue;
    reading.errors.push_back(fmt::format("{}: configures no pool", fmt::join(source.files, ", ")));
  }
  if (std::ranges::any_of(reading.pools, &Settings::is_tomcat, &Pool::settings)) {
    reading.notes.emplace_back(
        "Tomcat stops its own pools with `shutdownNow`, which drops whatever is queued. A finding "
        "that needs a shutdown loses no more than that.");
  }
  return reading;
}

void add_pool(const std::string& name, const std::function<Pool()>& make, Reading& reading) try {
  Pool pool = make();
  pool.name = name;
  try {
    require_startable(pool.settings);
  } catch (const BadInput& error) {
    std::vector<std::string> origins;
    for (const Row& row : pool.origins)
      origins.push_back(fmt::format("{} = {} ({})", row[0], row[1], row[2]));
    throw BadInput(fmt::format("{}. It has {}", error.what(), fmt::join(origins, ", ")));
  }
  reading.pools.push_back(std::move(pool));
} catch (const BadInput& error) {
  add_once(reading.errors, name + ": " + error.what());
}

void offer_a_fixed_size(Pool& pool, const std::string& setting) {
  const int max = pool.settings.shape.max;
  if (max == unlimited) return;
  pool.changes.push_back(
      {fmt::format("set `{}`, which keeps {} alive", setting, counted(max, "thread")),
       [](Settings& settings) { settings.shape.core = settings.shape.max; }});
}

std::string unless_set(const std::vector<std::string>& defaulted) {
  return defaulted.empty() ? "" : fmt::format(", unless {} is set", fmt::join(defaulted, " or "));
}

}  // namespace poolproof::advise
