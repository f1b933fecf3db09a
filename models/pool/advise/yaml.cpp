// YAML as Boot flattens it: nested keys are joined with dots.
#include <fmt/core.h>
#include <yaml.h>

#include <set>
#include <span>

#include "pool/advise/spring.hpp"
#include "support/text.hpp"

namespace poolproof::advise {
namespace {

constexpr int deepest_nesting = 64;

class Parser {
 public:
  Parser(const std::string& file, const std::string& text) : file_(file) {
    yaml_parser_initialize(&parser_);
    yaml_parser_set_input_string(&parser_, reinterpret_cast<const unsigned char*>(text.data()),
                                 text.size());
  }
  Parser(const Parser&) = delete;
  Parser& operator=(const Parser&) = delete;
  ~Parser() { yaml_parser_delete(&parser_); }

  /// The library takes quadratic time over deep nesting, so that is refused before it builds a
  /// tree.
  void require_shallow() {
    int depth = 0;
    for (yaml_event_type_t type = YAML_NO_EVENT; type != YAML_STREAM_END_EVENT;) {
      yaml_event_t event;
      require(yaml_parser_parse(&parser_, &event));
      type = event.type;
      yaml_event_delete(&event);
      if (type == YAML_MAPPING_START_EVENT || type == YAML_SEQUENCE_START_EVENT) ++depth;
      if (type == YAML_MAPPING_END_EVENT || type == YAML_SEQUENCE_END_EVENT) --depth;
      if (depth > deepest_nesting) throw BadInput(file_ + ": it is nested too deeply");
    }
  }

  void load(yaml_document_t& tree) { require(yaml_parser_load(&parser_, &tree)); }

 private:
  void require(int succeeded) const {
    if (succeeded != 0) return;
    throw BadInput(fmt::format("{}:{}: cannot be read as YAML: {}", file_,
                               parser_.problem_mark.line + 1,
                               parser_.problem != nullptr ? parser_.problem : "out of memory"));
  }

  const std::string& file_;
  yaml_parser_t parser_{};
};

/// YAML 1.1 has 1_000, 0x10 and the octal 010, which Boot's parser makes numbers of.
std::string in_decimal(const std::string& plain) {
  if (plain.empty() || plain.front() < '0' || plain.front() > '9') return plain;
  std::string digits = plain;
  std::erase(digits, '_');
  const bool is_hex = digits.starts_with("0x");
  const int base = digits.starts_with('0') ? 8 : 10;
  const auto number = whole_number<std::int64_t>(digits.substr(is_hex ? 2 : 0), is_hex ? 16 : base);
  return number ? std::to_string(*number) : plain;
}

std::string text_of(const yaml_node_t& node) {
  if (node.type != YAML_SCALAR_NODE) return "";
  const std::string text(reinterpret_cast<const char*>(node.data.scalar.value),
                         node.data.scalar.length);
  return node.data.scalar.style == YAML_PLAIN_SCALAR_STYLE ? in_decimal(text) : text;
}

class Tree {
 public:
  Tree(const std::string& file, Parser& parser, std::int64_t& allowance)
      : document_{file}, allowance_(allowance) {
    parser.load(tree_);
  }
  Tree(const Tree&) = delete;
  Tree& operator=(const Tree&) = delete;
  ~Tree() { yaml_document_delete(&tree_); }

  /// Nothing at the end of the file.
  std::optional<Document> flattened() {
    const yaml_node_t* const root = yaml_document_get_root_node(&tree_);
    if (root == nullptr) return std::nullopt;
    std::set<std::string> taken;
    if (root->type == YAML_MAPPING_NODE) add_mapping("", *root, taken, 0);
    return document_;
  }

 private:
  const yaml_node_t& node(int index) { return *yaml_document_get_node(&tree_, index); }

  [[nodiscard]] std::string place_of(const yaml_node_t& at) const {
    return fmt::format("{}:{}", document_.file, at.start_mark.line + 1);
  }

  /// Aliases can make a small file stand for an endless one.
  void spend(std::size_t bytes, const yaml_node_t& at, int depth) {
    allowance_ -= static_cast<std::int64_t>(bytes + sizeof(Property));
    if (allowance_ < 0 || depth > deepest_nesting)
      throw BadInput(place_of(at) + ": its aliases expand too far");
  }

  std::vector<const yaml_node_t*> items_of(const yaml_node_t& value) {
    if (value.type != YAML_SEQUENCE_NODE) return {&value};
    std::vector<const yaml_node_t*> items;
    for (const int item :
         std::span(value.data.sequence.items.start, value.data.sequence.items.top)) {
      items.push_back(&node(item));
    }
    return items;
  }

  /// Leaves out the keys in `taken`: a mapping's own come before those that `<<` merges into it.
  void add_mapping(const std::string& prefix, const yaml_node_t& mapping,
                   std::set<std::string>& taken, int depth) {
    std::set<std::string> own;
    std::vector<const yaml_node_t*> merged;
    for (const yaml_node_pair_t& pair :
         std::span(mapping.data.mapping.pairs.start, mapping.data.mapping.pairs.top)) {
      const yaml_node_t& key = node(pair.key);
      const std::string name = text_of(key);
      spend(prefix.size() + name.size(), key, depth);
      if (name == "<<") {
        for (const yaml_node_t* item : items_of(node(pair.value))) merged.push_back(item);
      } else if (!own.insert(name).second) {
        throw BadInput(fmt::format("{}: the key {} is repeated, which Boot refuses", place_of(key),
                                   quote(name)));
      } else if (taken.insert(name).second) {
        add_value({prefix + name, "", place_of(key)}, node(pair.value), depth);
      }
    }
    for (const yaml_node_t* other : merged) {
      spend(0, *other, depth);
      if (other->type == YAML_MAPPING_NODE) add_mapping(prefix, *other, taken, depth + 1);
    }
  }

  void add_value(Property property, const yaml_node_t& value, int depth) {
    std::set<std::string> taken;
    if (value.type == YAML_MAPPING_NODE)
      return add_mapping(property.key + '.', value, taken, depth + 1);
    for (const yaml_node_t* item : items_of(value)) {
      if (const std::string_view tag = reinterpret_cast<const char*>(item->tag);
          tag.starts_with('!')) {
        throw BadInput(
            fmt::format("{}: YAML takes {} for a tag, which Boot refuses; put it in quotes",
                        place_of(*item), quote(tag)));
      }
      const std::string text = text_of(*item);
      spend(text.size(), value, depth);
      property.value += property.value.empty() ? text : ',' + text;
    }
    document_.properties.push_back(std::move(property));
  }

  yaml_document_t tree_{};
  Document document_;
  std::int64_t& allowance_;
};

/// A file in a Maven project has `@name@`, which the build fills in and YAML does not allow.
std::string with_build_tokens_as_placeholders(std::string_view text) {
  std::string out;
  for (std::size_t at = text.find(" @"); at != std::string_view::npos; at = text.find(" @")) {
    const std::string_view rest = text.substr(at + 2);
    const std::string_view name = rest.substr(0, rest.find_first_of("@ \t\r\n\"'"));
    const bool is_token = rest.substr(name.size()).starts_with('@');
    out.append(text.substr(0, at)).append(is_token ? fmt::format(" ${{{}}}", name) : " @");
    text = rest.substr(is_token ? name.size() + 1 : 0);
  }
  return out.append(text);
}

}  // namespace

std::vector<Document> read_yaml(const std::string& file, std::string_view text) {
  const std::string yaml = with_build_tokens_as_placeholders(text);
  Parser(file, yaml).require_shallow();
  Parser parser(file, yaml);
  std::int64_t allowance = std::int64_t{16} << 20U;
  std::vector<Document> documents;
  while (const auto document = Tree(file, parser, allowance).flattened())
    documents.push_back(*document);
  if (documents.empty()) documents.push_back({file});
  return documents;
}

}  // namespace poolproof::advise
