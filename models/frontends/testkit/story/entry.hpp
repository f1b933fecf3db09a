// One entry of the debugging information: a function, a variable, a type or a member.
#pragma once

#include <dwarf.h>
#include <elfutils/libdwfl.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/symbols.hpp"
#include "support/text.hpp"

namespace poolproof::check::story {

struct Place {
  std::string file;
  int line = 0;

  [[nodiscard]] std::string text() const { return short_place(file, line); }
};

/// An entry may be empty, and then has no tag, name or attribute. An attribute is also looked for
/// in the declaration that an entry completes.
class Entry {
 public:
  Entry() = default;
  explicit Entry(const Dwarf_Die& die) : die_(die) {}

  explicit operator bool() const { return die_.addr != nullptr; }
  [[nodiscard]] Dwarf_Die* die() const { return &die_; }
  [[nodiscard]] int tag() const { return *this ? dwarf_tag(&die_) : 0; }
  [[nodiscard]] std::string_view name() const { return text(DW_AT_name); }

  [[nodiscard]] bool is_class() const {
    return tag() == DW_TAG_structure_type || tag() == DW_TAG_class_type ||
           tag() == DW_TAG_union_type;
  }
  [[nodiscard]] bool is_reference() const {
    return tag() == DW_TAG_reference_type || tag() == DW_TAG_rvalue_reference_type;
  }
  [[nodiscard]] bool is_declaration() const {
    return *this && dwarf_hasattr(&die_, DW_AT_declaration) != 0;
  }
  [[nodiscard]] bool has(unsigned name) const {
    return *this && dwarf_hasattr_integrate(&die_, name) != 0;
  }

  [[nodiscard]] std::string_view text(unsigned name) const {
    Dwarf_Attribute found;
    const char* const text = dwarf_formstring(attribute(name, found));
    return text != nullptr ? text : "";
  }

  [[nodiscard]] std::optional<std::uint64_t> number(unsigned name) const {
    Dwarf_Attribute found;
    Dwarf_Word number = 0;
    if (dwarf_formudata(attribute(name, found), &number) != 0) return std::nullopt;
    return number;
  }

  /// The source file that an attribute numbers. dwarf_decl_file misses clang's file 0.
  [[nodiscard]] std::string_view file(unsigned name) const {
    const std::optional<std::uint64_t> index = number(name);
    Dwarf_Die unit;
    Dwarf_Files* files = nullptr;
    if (!index || dwarf_diecu(&die_, &unit, nullptr, nullptr) == nullptr) return "";
    if (dwarf_getsrcfiles(&unit, &files, nullptr) != 0) return "";
    const char* const path = dwarf_filesrc(files, *index, nullptr, nullptr);
    return path != nullptr ? path : "";
  }

  /// Its type, without typedefs and qualifiers. That of `void` is empty.
  [[nodiscard]] Entry type() const {
    Dwarf_Attribute found;
    Dwarf_Die type;
    if (dwarf_formref_die(attribute(DW_AT_type, found), &type) == nullptr) return {};
    return dwarf_peel_type(&type, &type) == 0 ? Entry(type) : Entry();
  }

  [[nodiscard]] std::vector<Entry> children() const {
    std::vector<Entry> children;
    Dwarf_Die child;
    if (!*this || dwarf_child(&die_, &child) != 0) return children;
    do {
      children.emplace_back(child);
    } while (dwarf_siblingof(&child, &child) == 0);
    return children;
  }

  // The addresses of these three are the file's own, with no bias.

  [[nodiscard]] bool has_code_at(Dwarf_Addr address) const {
    return dwarf_haspc(&die_, address) == 1;
  }

  /// The start and the end of each stretch of its code.
  [[nodiscard]] std::vector<std::pair<Dwarf_Addr, Dwarf_Addr>> code() const {
    std::vector<std::pair<Dwarf_Addr, Dwarf_Addr>> ranges;
    Dwarf_Addr base = 0;
    Dwarf_Addr start = 0;
    Dwarf_Addr end = 0;
    for (std::ptrdiff_t at = 0; (at = dwarf_ranges(&die_, at, &base, &start, &end)) > 0;) {
      ranges.emplace_back(start, end);
    }
    return ranges;
  }

  /// The source of an instruction in its unit, if that is known.
  [[nodiscard]] Place place_at(Dwarf_Addr address) const {
    Dwarf_Die unit;
    if (!*this || dwarf_diecu(&die_, &unit, nullptr, nullptr) == nullptr) return {};
    Dwarf_Line* const line = dwarf_getsrc_die(&unit, address);
    int number = 0;
    if (dwarf_lineno(line, &number) != 0) return {};
    return {dwarf_linesrc(line, nullptr, nullptr), number};
  }

  Dwarf_Attribute* attribute(unsigned name, Dwarf_Attribute& found) const {
    return *this ? dwarf_attr_integrate(&die_, name, &found) : nullptr;
  }

 private:
  mutable Dwarf_Die die_{};  // libdw keeps a cache in it.
};

/// An entry for each translation unit.
inline std::vector<Entry> units_of(const Module& module) {
  std::vector<Entry> units;
  Dwarf_Addr bias = 0;
  Dwarf_Die* unit = nullptr;
  while ((unit = dwfl_module_nextcu(module.handle, unit, &bias)) != nullptr)
    units.emplace_back(*unit);
  return units;
}

}  // namespace poolproof::check::story
