#include "pool/scenario/files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <set>
#include <system_error>

#include "pool/scenario/format.hpp"
#include "pool/scenario/property.hpp"

namespace poolproof::scenario {
namespace {

namespace fs = std::filesystem;

/// Hidden files and folders are left out: editors and archivers leave their own there.
std::vector<fs::path> scenarios_under(const fs::path& folder) {
  std::vector<fs::path> paths;
  for (fs::recursive_directory_iterator entry(folder); entry != fs::end(entry); ++entry) {
    const fs::path& path = entry->path();
    if (path.filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (has_scenario_extension(path) && !entry->is_directory()) {
      paths.push_back(path);
    }
  }
  if (paths.empty()) refuse_file(folder, "this folder has no *.toml file");
  std::ranges::sort(paths);
  return paths;
}

std::vector<fs::path> resolve(const fs::path& argument) {
  if (fs::is_directory(argument)) return scenarios_under(argument);
  if (fs::exists(argument) || argument.has_parent_path() || argument.has_extension()) {
    return {argument};
  }
  const std::vector<fs::path> paths = scenarios_under(catalog_folder());
  std::vector<std::string> stems(paths.size());
  std::ranges::transform(paths, stems.begin(), &fs::path::stem);
  const std::vector<std::string_view> names(stems.begin(), stems.end());
  return {paths[pick("scenario", argument.string(), names)]};
}

template <class Action>
void collecting(std::vector<std::string>& errors, Action action) {
  try {
    action();
  } catch (const BadInput& error) {
    errors.emplace_back(error.what());
  } catch (const fs::filesystem_error& error) {
    errors.push_back(printable(error.path1().string()) + ": " + error.code().message());
  }
}

}  // namespace

fs::path catalog_folder() { return fs::weakly_canonical(shared_file("catalog")); }

bool has_scenario_extension(const fs::path& path) {
  return folded(printable(path.extension().string())) == ".toml";
}

ScenarioFile load(const fs::path& path, const Budget& budget) {
  std::string text = read_file(path, limit::file_bytes, budget);
  Scenario scenario = parse(text, path.string());
  return {printable(path.stem().string()), path, std::move(text), std::move(scenario)};
}

std::vector<fs::path> input_files(const std::vector<std::string>& arguments) {
  std::vector<fs::path> files;
  std::vector<std::string> left_to_load_all;
  const auto add = [&](const fs::path& argument) {
    collecting(left_to_load_all,
               [&] { std::ranges::copy(resolve(argument), std::back_inserter(files)); });
  };
  std::ranges::for_each(arguments, add);
  add(catalog_folder());
  return files;
}

Selection load_all(const std::vector<std::string>& arguments, const Budget& budget) {
  if (arguments.empty()) return load_all({catalog_folder().string()}, budget);
  Selection selection;
  std::set<fs::path> seen;
  for (const std::string& argument : arguments) {
    std::vector<fs::path> paths;
    collecting(selection.errors, [&] { paths = resolve(argument); });
    for (const fs::path& path : paths) {
      collecting(selection.errors, [&] {
        if (!seen.insert(fs::absolute(path).lexically_normal()).second) return;
        const bool in_folder = fs::is_directory(argument);
        if (in_folder && fs::is_other(path)) refuse_file(path, "this is not a regular file");
        selection.files.push_back(load(path, budget));
        selection.files.back().in_folder = in_folder;
      });
    }
  }
  std::map<std::string, int> uses;
  for (const ScenarioFile& file : selection.files) ++uses[file.name];
  for (ScenarioFile& file : selection.files) {
    if (uses[file.name] > 1)
      file.name = printable(fs::path(file.path).replace_extension().string());
  }
  return selection;
}

Expectations known_violations() {
  Expectations known;
  for (const ScenarioFile& file : load_all({}).files) {
    for (const auto& [variant, properties] : file.scenario.expect) {
      if (variant_named(variant).hardened) continue;
      known[variant].insert(properties.begin(), properties.end());
      // One file's false `assert` says nothing of another's.
      known[variant].erase(std::string(property::assertion));
    }
  }
  return known;
}

std::vector<Case> cases_of(Selection& selection, const std::vector<Tuned>& variants,
                           Unlisted unlisted) {
  std::vector<Case> cases;
  for (const ScenarioFile& file : selection.files) {
    const std::vector<NamedVariant> listed = variants_of(file.scenario);
    const bool insisted = !file.in_folder && unlisted == Unlisted::run;
    for (const Tuned& tuned : variants) {
      if (!insisted && std::ranges::count(listed, tuned.name, &NamedVariant::name) == 0) continue;
      if (const auto lack = lacks(tuned.variant, file.scenario)) {
        selection.errors.push_back(
            fmt::format("{}: the variant `{}` {}", file.path.string(), tuned.name, *lack));
      } else {
        cases.push_back({file, tuned});
      }
    }
  }
  if (cases.empty() && selection.errors.empty()) {
    selection.errors.emplace_back("none of these scenarios lists a variant that was asked for");
  }
  return cases;
}

}  // namespace poolproof::scenario
