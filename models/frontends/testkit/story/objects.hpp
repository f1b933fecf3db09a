// Memory with a type, and the expressions by which a user would name its parts and what it owns.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "frontends/testkit/story/sources.hpp"

namespace poolproof::check::story {

struct Extent {
  std::uintptr_t address = 0;
  std::size_t size = 0;

  [[nodiscard]] bool covers(std::uintptr_t byte) const { return byte - address < size; }
  auto operator<=>(const Extent&) const = default;
};

struct Object {
  enum class Form : std::uint8_t {
    single,
    pointee,   ///< Of a bare pointer, which may be the first of several.
    elements,  ///< An array of `type`.
    contents   ///< Something that a library's object points to. The name is that object's.
  };

  std::string name;  ///< "queue.head", "*node"
  Entry type;
  Extent extent;
  Form form = Form::single;
};

/// Whether the member or the variable is one that a compiler or a library has named.
inline bool is_reserved(std::string_view name) { return name.empty() || name.starts_with("__"); }

/// "queue.head", or "node->next" for "*node".
std::string member_of(const std::string& whole, const std::string& member);

class Objects {
 public:
  explicit Objects(const Sources& sources);

  /// Up to `extent.size` bytes. A program's pointer may be wild, and then there are none.
  [[nodiscard]] std::string bytes_at(Extent extent) const;
  [[nodiscard]] std::uintptr_t word_at(std::uintptr_t address) const;

  /// The size is 0 if the type is only declared.
  [[nodiscard]] Object make(std::string name, const Entry& type, std::uintptr_t address) const;

  /// The members or the first few elements. A library's class has parts only for its own use.
  [[nodiscard]] std::vector<Object> parts_of(const Object& object) const;

  /// The smallest part that holds all of `extent` and that the user can name.
  [[nodiscard]] Object part_at(const Object& object, Extent extent) const;

  /// Adds what the object's pointers, references, smart pointers and containers lead to.
  void add_targets(const Object& object, std::vector<Object>& targets) const;

 private:
  struct Member {
    Entry entry;
    Entry type;
    Extent extent;  ///< From the start of its class.
  };

  struct Layout {
    bool is_librarys = false;
    std::vector<Member> members;  ///< And bases.
  };

  const Layout& layout_of(const Entry& type) const;
  [[nodiscard]] std::size_t size_of(const Entry& type) const;
  [[nodiscard]] Object element_at(const Object& array, std::uintptr_t address) const;
  void add_pointers(const Object& object, std::vector<Object>& pointers) const;
  void add_owned(const Object& owner, std::vector<Object>& targets) const;

  const Sources& sources_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> memory_;
  mutable std::map<const void*, Layout> layouts_;
};

}  // namespace poolproof::check::story
