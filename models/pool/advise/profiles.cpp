// Which documents are in force under which profiles, and which of them has the last word.
#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "pool/advise/spring.hpp"
#include "support/text.hpp"

namespace poolproof::advise {
namespace {

using Names = std::vector<std::string>;

constexpr std::size_t most_profiles = 100;

bool includes(const Names& names, const std::string& name) {
  return std::ranges::count(names, name) > 0;
}

/// What a condition such as `prod & !(eu | us)` says. A comma is an "or".
struct Condition {
  bool holds = true;
  Names mentioned;
  Names wanted;  ///< The profiles that it asks for, and not against.
};

class ConditionReader {
 public:
  ConditionReader(std::string_view text, const Names& active) : rest_(text), active_(active) {}

  Condition read() {
    found_.holds = rest_.empty() || any_of(0);
    if (!trimmed(rest_).empty()) refuse();
    return found_;
  }

 private:
  [[noreturn]] static void refuse() { throw BadInput("its condition on profiles cannot be read"); }

  bool take(char mark) {
    rest_ = trimmed(rest_);
    if (!rest_.starts_with(mark)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  bool any_of(int depth) {
    bool result = all_of(depth);
    while (take('|') || take(',')) result = all_of(depth) || result;
    return result;
  }

  bool all_of(int depth) {
    bool result = term(depth);
    while (take('&')) result = term(depth) && result;
    return result;
  }

  bool term(int depth) {
    constexpr int deepest = 20;
    if (depth > deepest) refuse();
    if (take('!')) {
      negated_ = !negated_;
      const bool result = !term(depth + 1);
      negated_ = !negated_;
      return result;
    }
    if (take('(')) {
      const bool result = any_of(depth + 1);
      if (!take(')')) refuse();
      return result;
    }
    const std::string_view word = rest_.substr(0, rest_.find_first_of("()&|!,"));
    const std::string name(trimmed(word));
    if (name.empty()) refuse();
    rest_.remove_prefix(word.size());
    found_.mentioned.push_back(name);
    if (!negated_) found_.wanted.push_back(name);
    return includes(active_, name);
  }

  std::string_view rest_;
  const Names& active_;
  Condition found_;
  bool negated_ = false;
};

/// A cloud platform counts as a profile of its name. `spring.profiles` is the key before Boot 2.4.
std::string condition_of(const Document& document) {
  Names parts;
  if (const std::string own = profile_of_file(document.file); !own.empty()) parts.push_back(own);
  for (const Property& property : document.properties) {
    const std::string key = canonical(property.key);
    const bool is_condition = key == "spring.config.activate.onprofile" ||
                              key == "spring.profiles" ||
                              key == "spring.config.activate.oncloudplatform";
    if (is_condition && !trimmed(property.value).empty())
      parts.push_back('(' + property.value + ')');
  }
  return fmt::format("{}", fmt::join(parts, " & "));
}

bool is_pool_key(std::string_view key) {
  return key.starts_with("server.tomcat.") || key.starts_with("spring.task.execution.");
}

void overlay(const Document& document, Environment& environment) {
  std::map<std::string, const Property*> seen;
  for (const Property& property : document.properties) {
    const std::string key = canonical(property.key);
    const Property*& earlier = seen[key];
    if (earlier != nullptr && earlier->key != property.key && earlier->value != property.value &&
        is_pool_key(key)) {
      environment.conflict = fmt::format("{}: {} is also set as {}; keep one", property.place,
                                         quote(property.key), quote(earlier->key));
    }
    earlier = &property;
    environment.properties[key] = property;
  }
}

std::string with_build_token_as_placeholder(const std::string& value) {
  const std::string_view text = trimmed(value);
  const bool is_token =
      text.size() > 2 && text.starts_with('@') && text.find('@', 1) == text.size() - 1;
  return is_token ? fmt::format("${{{}}}", text.substr(1, text.size() - 2)) : value;
}

class Application {
 public:
  Application(std::vector<Document> documents, const Surroundings& surroundings, Reading& reading)
      : documents_(std::move(documents)), reading_(reading) {
    for (const auto& [key, value] : surroundings.values)
      given_.properties.push_back({key, value, "--set"});
    for (const Document& document : documents_) conditions_.push_back(condition_of(document));
    base_ = merged([&](std::size_t i) { return conditions_[i].empty(); }, {});
  }

  /// No profile, each by itself, and together those that one condition joins.
  std::vector<Names> choices() {
    std::vector<Names> all{{}};
    const auto add = [&](const Names& names) {
      if (std::ranges::count(all, names) == 0) all.push_back(names);
      if (all.size() > most_profiles)
        throw BadInput(documents_[0].file + ": too many profiles; choose with --profile");
    };
    for (std::size_t i = 0; i < documents_.size(); ++i) {
      for (const std::string& name : condition(i, {}).mentioned) add({name});
      if (conditions_[i].find('&') != std::string::npos) add(condition(i, {}).wanted);
    }
    constexpr std::string_view group = "spring.profiles.group.";
    for (const auto& [key, property] : base_.properties) {
      if (key.starts_with(group)) add({property.key.substr(property.key.rfind('.') + 1)});
    }
    return all;
  }

  Environment under(const Names& chosen) {
    const Names active = activated(chosen);
    const auto is_active = [&](std::size_t i) { return condition(i, active).holds; };
    Environment environment = merged(is_active, active);
    environment.profiles = fmt::format(
        "{}", fmt::join(chosen.empty() ? listed("spring.profiles.active") : chosen, ","));
    return environment;
  }

 private:
  Condition condition(std::size_t i, const Names& active) const try {
    return ConditionReader(conditions_[i], active).read();
  } catch (const BadInput& error) {
    throw BadInput(
        fmt::format("{}: {}: {}", documents_[i].file, error.what(), quote(conditions_[i])));
  }

  /// The profiles in a key's list.
  Names listed(const std::string& key) {
    const Property* const property = base_.find(key);
    try {
      return property != nullptr ? list_of(expand(*property, base_).text) : Names{};
    } catch (const BadInput& error) {
      add_once(reading_.notes,
               fmt::format("{}: {} is left out: {}.", property->place, key, error.what()));
      return {};
    }
  }

  /// In the order in which they override each other, with each group's members after it.
  Names activated(const Names& chosen) {
    Names roots = listed("spring.profiles.include");
    for (const std::string& name : chosen.empty() ? listed("spring.profiles.active") : chosen)
      roots.push_back(name);
    if (roots.empty()) roots = listed("spring.profiles.default");
    if (roots.empty()) roots = {"default"};
    Names active;
    Names pending(roots.rbegin(), roots.rend());
    while (!pending.empty() && active.size() < most_profiles) {
      const std::string name = pending.back();
      pending.pop_back();
      if (includes(active, name)) continue;
      active.push_back(name);
      const Names members = listed("spring.profiles.group." + name);
      pending.insert(pending.end(), members.rbegin(), members.rend());
    }
    return active;
  }

  /// A profile's file overrides the plain one, .properties overrides YAML, and --set all.
  Environment merged(const std::function<bool(std::size_t)>& is_active, const Names& active) const {
    std::map<std::tuple<std::ptrdiff_t, bool, bool, std::size_t>, const Document*> in_order;
    for (std::size_t i = 0; i < documents_.size(); ++i) {
      if (!is_active(i)) continue;
      const std::string& file = documents_[i].file;
      const std::string profile = profile_of_file(file);
      const std::ptrdiff_t rank =
          profile.empty() ? -1 : std::ranges::find(active, profile) - active.begin();
      in_order[{rank, file.ends_with(".properties"), file.ends_with(".yml"), i}] = &documents_[i];
    }
    Environment environment;
    for (const auto& [rank, document] : in_order) overlay(*document, environment);
    overlay(given_, environment);
    for (const Property& given : given_.properties) {
      if (variables_for(given.key)[0] == given.key) environment.variables[given.key] = given;
    }
    return environment;
  }

  std::vector<Document> documents_;
  Names conditions_;  ///< Of each document.
  Document given_;
  Environment base_;  ///< Of the documents with no condition, which alone may name profiles.
  Reading& reading_;
};

}  // namespace

std::string canonical(std::string_view key) {
  std::string kept = lower_case(key);
  std::erase(kept, '-');
  std::erase(kept, '_');
  return kept;
}

std::array<std::string, 2> variables_for(std::string_view key) {
  std::array<std::string, 2> names;
  for (const char c : key) {
    const char capital = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
    if (c != '-') names[0] += c == '.' ? '_' : capital;
    names[1] += c == '.' || c == '-' ? '_' : capital;
  }
  return names;
}

std::string profile_of_file(const std::filesystem::path& file) {
  constexpr std::string_view start = "application-";
  const std::string stem = file.stem();
  const bool is_name = stem.find_first_of(" ()&|!,") == std::string::npos;
  return stem.starts_with(start) && is_name ? stem.substr(start.size()) : "";
}

const Property* Environment::find(std::string_view key) const {
  for (const std::string& name : variables_for(key)) {
    if (const auto found = variables.find(name); found != variables.end()) return &found->second;
  }
  const auto found = properties.find(canonical(key));
  return found == properties.end() ? nullptr : &found->second;
}

bool Environment::has_under(std::string_view prefix) const {
  const auto has = [](const std::map<std::string, Property>& map, const std::string& start) {
    const auto next = map.lower_bound(start);
    return next != map.end() && next->first.starts_with(start);
  };
  return has(properties, std::string(prefix)) || has(variables, variables_for(prefix)[0]);
}

Expansion expand(const Property& property, const Environment& environment) {
  const auto lookup = [&](const std::string& name) -> std::optional<std::string> {
    const Property* const other = environment.find(name);
    if (other == nullptr) return std::nullopt;
    // Only a name in the form `my.max-threads` finds the other spellings of a key.
    const bool is_relaxed = name == lower_case(name) && name.find('_') == std::string::npos;
    if (!is_relaxed && other->key != name && !environment.variables.contains(other->key))
      return std::nullopt;
    // Maven's `key=@key@` waits for a value from outside.
    const std::string value = with_build_token_as_placeholder(other->value);
    return value == "${" + name + '}' ? std::nullopt : std::optional(value);
  };
  return expand(with_build_token_as_placeholder(property.value), ":", lookup);
}

std::vector<Environment> environments_of(std::vector<Document> documents,
                                         const Surroundings& surroundings, Reading& reading) {
  Application application(std::move(documents), surroundings, reading);
  const std::vector<Names> choices = application.choices();
  if (!surroundings.profiles.empty()) {
    for (const std::string& name : surroundings.profiles) {
      if (std::ranges::count(choices, Names{name}) > 0) continue;
      add_once(reading.notes, fmt::format("No document is for the profile {}.", quote(name)));
    }
    return {application.under(surroundings.profiles)};
  }
  if (choices.size() > 2) {
    add_once(reading.notes,
             "Profiles are taken one at a time. For several at once, give --profile A,B.");
  }
  std::vector<Environment> environments;
  for (const Names& chosen : choices) {
    Environment environment = application.under(chosen);
    // The files may activate one of their own profiles.
    if (environments.empty() || environment.profiles != environments.front().profiles)
      environments.push_back(std::move(environment));
  }
  return environments;
}

}  // namespace poolproof::advise
