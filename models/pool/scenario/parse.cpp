// From a file's TOML to a valid Scenario.
#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <map>

#include "pool/scenario/format.hpp"
#include "pool/scenario/property.hpp"
#include "pool/scenario/toml.hpp"
#include "pool/scenario/validate.hpp"

namespace poolproof::scenario {
namespace {

constexpr std::array<std::string_view, 8> top_keys{"description", "variants", "bound",   "setup",
                                                   "pool",        "tasks",    "threads", "expect"};
constexpr std::size_t plain_top_keys = 4;
constexpr std::array<std::string_view, 6> pool_keys{"core",  "max",          "queue",
                                                    "order", "core_timeout", "rejection"};

bool is_among(std::string_view word, std::span<const std::string_view> words) {
  return std::ranges::count(words, keyword(word), keyword) > 0;
}

struct Entry {
  std::string key;
  const toml::node* value;
  toml::source_position where;
};

/// Every refusal is about the line that the reader looked at last.
class Reader {
 public:
  Scenario read(std::string_view text) {
    if (text.size() > limit::file_bytes) {
      throw BadInput(
          fmt::format("the file is larger than the limit of {} KiB", limit::file_bytes / 1024));
    }
    if (std::ranges::count(text, '.') > limit::dots) {
      throw BadInput(fmt::format("the file has more than the limit of {} dots", limit::dots));
    }
    const toml::table root = parse_toml(text);
    if (root.empty()) throw BadInput("the file is empty; a scenario needs `[pool]` and a step");
    for (const Entry& entry : entries_of(root)) read_top(entry);
    look_at("pool");
    if (!lines_.contains("pool")) throw BadInput("`[pool]` is missing, with its `core` and `max`");
    if (!lines_.contains("pool.core")) throw BadInput("`[pool]` needs `core`");
    if (!lines_.contains("pool.max")) throw BadInput("`[pool]` needs `max`");
    if (const auto problem = validate(scenario_)) {
      line_ = problem->line;
      if (line_ == 0) look_at(problem->key);
      throw BadInput(problem->cause);
    }
    return std::move(scenario_);
  }

  [[nodiscard]] int line() const { return line_; }

 private:
  toml::table parse_toml(std::string_view text) {
    try {
      return toml::parse(text);
    } catch (const toml::parse_error& error) {
      look_at(error.source().begin);
      throw BadInput("this is not TOML in UTF-8: " + printable(error.description()));
    }
  }

  void look_at(toml::source_position where) { line_ = static_cast<int>(where.line); }
  void look_at(const std::string& key) { line_ = lines_.contains(key) ? lines_[key] : 1; }

  /// Starts on a key. TOML itself would let it stand twice in different letter case.
  void enter(std::string key) {
    if (!lines_.emplace(key, line_).second) throw BadInput(quote(key) + " is set twice");
    key_ = std::move(key);
  }

  [[noreturn]] void refuse(std::string_view wanted) const {
    throw BadInput(fmt::format("{} must be {}", quote(key_), wanted));
  }

  /// In the file's order; toml++ keeps them sorted by key.
  [[nodiscard]] std::vector<Entry> entries_of(const toml::node& node) const {
    if (!node.is_table()) refuse(fmt::format("a table, headed `[{}]`", key_));
    std::vector<Entry> entries;
    for (const auto& [key, value] : *node.as_table()) {
      entries.push_back({composed(key.str()), &value, key.source().begin});
    }
    std::ranges::sort(entries, [](const Entry& a, const Entry& b) { return a.where < b.where; });
    return entries;
  }

  /// TOML gives every key below a heading to that table, which surprises people.
  void look_inside_table(const Entry& entry) {
    look_at(entry.where);
    if (is_among(entry.key, std::span(top_keys).first(plain_top_keys))) {
      throw BadInput(quote(entry.key) + " must stand above the first `[table]` heading");
    }
  }

  [[nodiscard]] std::string text_of(const toml::node& node) const {
    if (!node.is_string()) refuse("text in quotes");
    return node.as_string()->get();
  }

  [[nodiscard]] int number_of(const toml::node& node) const {
    if (!node.is_integer()) refuse("a whole number, without quotes");
    using Range = std::numeric_limits<int>;  // validate() has the real limits.
    return static_cast<int>(
        std::clamp<std::int64_t>(node.as_integer()->get(), Range::min(), Range::max()));
  }

  [[nodiscard]] std::optional<int> number_or(std::string_view word, const toml::node& node) const {
    if (node.is_integer()) return number_of(node);
    if (!node.is_string() || keyword(text_of(node)) != word) {
      refuse(fmt::format("a whole number without quotes, or \"{}\"", word));
    }
    return std::nullopt;
  }

  /// Visits each text in a list. A single text is a list of one.
  template <class Visit>
  void for_each_text(const toml::node& node, Visit visit) {
    const auto visit_one = [&](const toml::node& item) {
      look_at(item.source().begin);
      if (!item.is_string()) refuse("a list of texts in quotes");
      visit(item.as_string()->get());
    };
    if (!node.is_array()) return visit_one(node);
    for (const toml::node& item : *node.as_array()) visit_one(item);
  }

  /// Tasks and gates have separate names.
  std::string first_spelling(const std::string& name, Verb verb) {
    auto& spellings = verb == Verb::open || verb == Verb::wait ? gate_names_ : task_names_;
    return spellings.emplace(folded(name), name).first->second;
  }

  std::vector<Step> read_steps(const toml::node& node) {
    std::vector<Step> steps;
    for_each_text(node, [&](const std::string& text) {
      Step& step = steps.emplace_back(parse_step(text));
      step.line = line_;
      if (!step.name.empty()) step.name = first_spelling(step.name, step.verb);
    });
    return steps;
  }

  void read_top(const Entry& entry) {
    look_at(entry.where);
    if (is_among(entry.key, pool_keys))
      throw BadInput(quote(entry.key) + " belongs under `[pool]`");
    const std::string_view key = top_keys.at(pick("key", entry.key, top_keys));
    enter(std::string(key));
    const toml::node& value = *entry.value;
    if (key == "description") {
      scenario_.description = text_of(value);
    } else if (key == "variants") {
      read_variants(value);
    } else if (key == "bound") {
      scenario_.bound = number_or("none", value);
    } else if (key == "setup") {
      scenario_.setup = read_steps(value);
    } else {
      for (const Entry& inner : entries_of(value)) {
        look_inside_table(inner);
        if (key == "pool") read_pool(inner);
        if (key == "tasks") read_task(inner);
        if (key == "threads") read_thread(inner);
        if (key == "expect") read_expectation(inner);
      }
    }
  }

  void read_variants(const toml::node& value) {
    for_each_text(value, [&](const std::string& name) {
      scenario_.variants.emplace_back(variant_named(name).name);
    });
    if (scenario_.variants.empty()) refuse("a list of at least one variant, or be left out");
  }

  void read_pool(const Entry& entry) {
    const std::string_view key = pool_keys.at(pick("key", entry.key, pool_keys));
    enter(fmt::format("pool.{}", key));
    const toml::node& value = *entry.value;
    PoolShape& pool = scenario_.pool;
    if (key == "core") {
      pool.core = number_of(value);
    } else if (key == "max") {
      pool.max = number_of(value);
    } else if (key == "queue") {
      pool.queue = number_or("unbounded", value);
    } else if (key == "order") {
      pool.order = static_cast<QueueOrder>(pick("order", text_of(value), order_names));
    } else if (key == "rejection") {
      pool.rejection = static_cast<Rejection>(pick("policy", text_of(value), rejection_names));
    } else if (value.is_boolean()) {
      pool.core_timeout = value.as_boolean()->get();
    } else {
      refuse("true or false, without quotes");
    }
  }

  void read_task(const Entry& entry) {
    const std::string name = first_spelling(entry.key, Verb::execute);
    enter("tasks." + name);
    scenario_.tasks.push_back({name, read_steps(*entry.value)});
  }

  void read_thread(const Entry& entry) {
    enter("threads." + entry.key);
    scenario_.threads.push_back({entry.key, read_steps(*entry.value)});
  }

  void read_expectation(const Entry& entry) {
    const std::string variant(variant_named(entry.key).name);
    enter("expect." + variant);
    auto& properties = scenario_.expect[variant];
    for_each_text(*entry.value, [&](const std::string& name) {
      properties.emplace(property::all.at(pick("property", name, property::all)));
    });
  }

  Scenario scenario_;
  int line_ = 1;
  std::string key_;
  std::map<std::string, int> lines_;
  std::map<std::string, std::string> task_names_;
  std::map<std::string, std::string> gate_names_;
};

}  // namespace

Scenario parse(std::string_view text, std::string_view file) {
  Reader reader;
  try {
    return reader.read(text);
  } catch (const BadInput& error) {
    throw BadInput(fmt::format("{}:{}: {}", printable(file), reader.line(), error.what()));
  }
}

}  // namespace poolproof::scenario
