#include "frontends/testkit/story/sources.hpp"

#include <algorithm>
#include <array>

namespace poolproof::check::story {
namespace {

bool has_fixed_place(const Entry& variable) {
  Dwarf_Attribute found;
  Dwarf_Op* steps = nullptr;
  std::size_t count = 0;
  if (dwarf_getlocation(variable.attribute(DW_AT_location, found), &steps, &count) != 0) {
    return false;
  }
  if (count == 1) return steps[0].atom == DW_OP_addr || steps[0].atom == DW_OP_addrx;
  return count == 2 &&
         (steps[1].atom == DW_OP_form_tls_address || steps[1].atom == DW_OP_GNU_push_tls_address);
}

/// Adds the variables of a scope to the last level, and goes on into the scope within it.
void enter_scope(const Entry& scope, Dwarf_Addr instruction, std::vector<Level>& levels) {
  Entry inner;
  for (const Entry& child : scope.children()) {
    const int tag = child.tag();
    if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter) {
      levels.back().variables.push_back(child);
    } else if (tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine) {
      if (child.has_code_at(instruction)) inner = child;
    }
  }
  if (inner.tag() == DW_TAG_inlined_subroutine) {
    levels.back().place = {std::string(inner.file(DW_AT_call_file)),
                           static_cast<int>(inner.number(DW_AT_call_line).value_or(0))};
    levels.push_back({inner});
  }
  if (inner) enter_scope(inner, instruction, levels);
}

}  // namespace

bool is_users(std::string_view file) {
  constexpr std::array folders{"/include/c++/",    "-linux-gnu/c++/",     "-linux-gnu/bits/",
                               "/lib/clang/",      "/include/gtest/",     "/include/gmock/",
                               "/include/relacy/", "/include/poolproof/", "/models/engine/",
                               "/models/support/", "/models/frontends/",  "/models/pool/"};
  if (contains(file, "/tests/") && !contains(file, "/include/")) return true;
  return !file.empty() &&
         std::ranges::none_of(folders, [&](const char* folder) { return contains(file, folder); });
}

bool is_pools(std::string_view file) {
  return contains(file, "/include/poolproof/") && !contains(file, "/include/poolproof/check");
}

// Each of the user's units is read, because clang writes no index of addresses.
Sources::Sources() {
  for (const Module& module : image_.modules()) {
    for (const Entry& unit : units_of(module)) {
      if (is_users('/' + std::string(unit.name()))) index(module, unit);
    }
    std::erase_if(symbols_.emplace_back(module.symbols()), [](const Symbol& symbol) {
      return symbol.size == 0 || symbol.kind == Symbol::Kind::function;
    });
  }
}

// Most entries are declarations of members, so this does little for each.
void Sources::index(const Module& module, const Entry& parent) {
  Dwarf_Die die;
  for (int end = dwarf_child(parent.die(), &die); end == 0; end = dwarf_siblingof(&die, &die)) {
    const int tag = dwarf_tag(&die);
    if (dwarf_hasattr(&die, DW_AT_declaration) != 0 && tag == DW_TAG_subprogram) continue;
    const Entry entry(die);
    switch (tag) {
      case DW_TAG_variable:
        if (has_fixed_place(entry) && is_users(entry.file(DW_AT_decl_file))) {
          statics_.push_back({&module, entry});
        }
        break;
      case DW_TAG_subprogram:
        for (const auto& [first, last] : entry.code()) {
          // The linker leaves a copy that it has dropped at address 0.
          if (first != 0) functions_[first + module.bias] = {last + module.bias, &module, entry};
        }
        index(module, entry);
        break;
      case DW_TAG_class_type:
      case DW_TAG_structure_type:
      case DW_TAG_union_type:
        if (!entry.is_declaration()) classes_[entry.name()].push_back(entry);
        [[fallthrough]];
      case DW_TAG_namespace:
      case DW_TAG_lexical_block:
        index(module, entry);
        break;
      default:
        break;
    }
  }
}

const Site& Sources::site_of(std::uintptr_t instruction) {
  const auto [site, is_new] = sites_.try_emplace(instruction);
  if (is_new) site->second = read_site(instruction);
  return site->second;
}

Site Sources::read_site(std::uintptr_t instruction) const {
  const auto after = functions_.upper_bound(instruction);
  if (after == functions_.begin() || instruction >= std::prev(after)->second.end) return {};
  const Function& function = std::prev(after)->second;
  const Dwarf_Addr in_file = instruction - function.module->bias;

  std::vector<Level> levels{{function.entry}};
  enter_scope(function.entry, in_file, levels);
  levels.back().place = function.entry.place_at(in_file);
  for (Level& level : levels) {
    level.users = level.place.line > 0 && is_users(level.place.file);
    std::erase_if(level.variables, [&](const Entry& variable) {
      const auto line = static_cast<int>(variable.number(DW_AT_decl_line).value_or(0));
      return has_fixed_place(variable) ||
             (variable.tag() == DW_TAG_variable && line > level.place.line);
    });
  }
  return {function.module, {levels.rbegin(), levels.rend()}};
}

const Symbol* Sources::symbol_at(std::uintptr_t address) const {
  for (const std::vector<Symbol>& symbols : symbols_) {
    const auto after = std::ranges::upper_bound(symbols, address, {}, &Symbol::address);
    if (after != symbols.begin() && address - after[-1].address < after[-1].size) return &after[-1];
  }
  return nullptr;
}

// A name has no namespace here, so it serves only if all its definitions stand on one line.
Entry Sources::type_of(const Entry& entry) const {
  const Entry type = entry.type();
  if (!type.is_class() || !type.is_declaration()) return type;
  const auto found = classes_.find(type.name());
  if (found == classes_.end()) return type;
  const Entry& first = found->second.front();
  const bool agree = std::ranges::all_of(found->second, [&](const Entry& other) {
    return other.number(DW_AT_decl_line) == first.number(DW_AT_decl_line);
  });
  return agree ? first : type;
}

}  // namespace poolproof::check::story
