// What the debugging information says of the user's code: lines, variables in scope, and types.
#pragma once

#include <cstdint>
#include <map>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "frontends/testkit/story/entry.hpp"

namespace poolproof::check::story {

/// Whether the file is neither ours, nor GoogleTest's, nor the standard library's.
bool is_users(std::string_view file);
bool is_pools(std::string_view file);

/// A function that is in progress at some instruction, inlined or not.
struct Level {
  Entry function;
  Place place;
  bool users = false;
  std::vector<Entry> variables;  ///< Its parameters, and the locals that it has come to.
};

struct Site {
  const Module* module = nullptr;
  std::vector<Level> levels;  ///< The innermost first. Code that was built without -g has none.
};

struct Static {
  const Module* module = nullptr;
  Entry variable;
};

class Sources {
 public:
  Sources();

  const Site& site_of(std::uintptr_t instruction);

  /// The user's globals, static members, local statics and thread_locals.
  [[nodiscard]] const std::vector<Static>& statics() const { return statics_; }

  /// The symbol that covers an address, or null.
  [[nodiscard]] const Symbol* symbol_at(std::uintptr_t address) const;

  /// An entry's type. A compiler may describe a class in only one of the units that use it.
  [[nodiscard]] Entry type_of(const Entry& entry) const;

 private:
  struct Function {
    std::uintptr_t end = 0;
    const Module* module = nullptr;
    Entry entry;
  };

  void index(const Module& module, const Entry& parent);
  [[nodiscard]] Site read_site(std::uintptr_t instruction) const;

  Image image_;
  std::map<std::uintptr_t, Function> functions_;  ///< By the start of each range of its code.
  std::unordered_map<std::string_view, std::vector<Entry>> classes_;
  std::vector<Static> statics_;
  std::vector<std::vector<Symbol>> symbols_;  ///< Of each module's data.
  std::map<std::uintptr_t, Site> sites_;
};

}  // namespace poolproof::check::story
