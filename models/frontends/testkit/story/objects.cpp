#include "frontends/testkit/story/objects.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <utility>

namespace poolproof::check::story {
namespace {

constexpr std::size_t first_few = 16;

/// A name that can stand before `[` or `->`.
std::string operand(const std::string& name) {
  return name.starts_with('*') ? '(' + name + ')' : name;
}

/// These hold the user's values in the open.
bool is_open(const Entry& type) {
  return type.name().starts_with("array<") || type.name().starts_with("pair<");
}

std::string member_name(const Object& whole, bool is_librarys, const Entry& member) {
  std::string name(member.name());
  // A lambda's capture goes by its own name. g++ marks the member, and clang the class.
  if (whole.type.name().empty() && !is_librarys) {
    if (name.starts_with("__")) return name.substr(2);
    if (whole.type.tag() == DW_TAG_class_type && !name.empty()) return name;
  }
  const bool is_private = is_librarys && name != "first" && name != "second";
  if (name.empty() || is_private || member.has(DW_AT_artificial)) return whole.name;
  return member_of(whole.name, name);
}

/// The lengths of an array's dimensions, with 0 for one that is not fixed.
std::vector<std::size_t> lengths_of(const Entry& array) {
  std::vector<std::size_t> lengths;
  for (const Entry& range : array.children()) {
    lengths.push_back(
        range.number(DW_AT_count).value_or(range.number(DW_AT_upper_bound).value_or(-1) + 1));
  }
  return lengths;
}

bool is_array(const Object& object) {
  return object.form == Object::Form::elements || object.type.tag() == DW_TAG_array_type;
}

}  // namespace

std::string member_of(const std::string& whole, const std::string& member) {
  return whole.starts_with('*') ? operand(whole.substr(1)) + "->" + member : whole + '.' + member;
}

Objects::Objects(const Sources& sources)
    : sources_(sources), memory_(std::fopen("/proc/self/mem", "re"), std::fclose) {}

std::string Objects::bytes_at(Extent extent) const {
  if (!memory_) return "";
  std::string bytes(extent.size, '\0');
  const ssize_t count =
      pread(fileno(memory_.get()), bytes.data(), bytes.size(), static_cast<off_t>(extent.address));
  bytes.resize(std::max<ssize_t>(count, 0));
  return bytes;
}

std::uintptr_t Objects::word_at(std::uintptr_t address) const {
  std::uintptr_t word = 0;
  const std::string bytes = bytes_at({address, sizeof word});
  std::memcpy(&word, bytes.data(), bytes.size());
  return word;
}

const Objects::Layout& Objects::layout_of(const Entry& type) const {
  const auto [found, is_new] = layouts_.try_emplace(type.die()->addr);
  Layout& layout = found->second;
  if (!is_new || !type.is_class()) return layout;
  layout.is_librarys = !is_users(type.file(DW_AT_decl_file));
  std::vector<Member>& members = layout.members;
  // A member whose class is only declared reaches to the next.
  const auto end_last = [&](std::size_t offset) {
    Extent* const last = members.empty() ? nullptr : &members.back().extent;
    if (last != nullptr && last->size == 0)
      last->size = std::max(offset, last->address) - last->address;
  };
  for (const Entry& member : type.children()) {
    if (member.tag() != DW_TAG_member && member.tag() != DW_TAG_inheritance) continue;
    // A virtual base has no fixed offset, and bit-fields share their bytes.
    const std::optional<std::uint64_t> offset = member.number(DW_AT_data_member_location);
    const bool is_placed = offset || type.tag() == DW_TAG_union_type;
    if (!is_placed || member.is_declaration() || member.has(DW_AT_bit_size)) continue;
    end_last(offset.value_or(0));
    const Entry its_type = sources_.type_of(member);
    members.push_back({member, its_type, {offset.value_or(0), size_of(its_type)}});
  }
  end_last(size_of(type));
  return layout;
}

std::size_t Objects::size_of(const Entry& type) const {
  if (type.tag() == DW_TAG_pointer_type || type.is_reference()) return sizeof(void*);
  if (type.tag() != DW_TAG_array_type) return type.number(DW_AT_byte_size).value_or(0);
  std::size_t size = size_of(sources_.type_of(type));
  for (const std::size_t length : lengths_of(type)) size *= length;
  return size;
}

Object Objects::make(std::string name, const Entry& type, std::uintptr_t address) const {
  return {std::move(name), type, {address, size_of(type)}};
}

/// One of no size if the elements' size is unknown.
Object Objects::element_at(const Object& array, std::uintptr_t address) const {
  const bool is_declared = array.form != Object::Form::elements;
  Object element = make("", is_declared ? sources_.type_of(array.type) : array.type, 0);
  if (element.extent.size == 0) return element;
  std::size_t index = (address - array.extent.address) / element.extent.size;
  element.extent.address = array.extent.address + index * element.extent.size;
  std::vector<std::size_t> lengths = is_declared ? lengths_of(array.type) : std::vector<size_t>();
  for (; lengths.size() > 1 && lengths.back() > 0; lengths.pop_back()) {
    element.name.insert(0, '[' + std::to_string(index % lengths.back()) + ']');
    index /= lengths.back();
  }
  element.name.insert(0, operand(array.name) + '[' + std::to_string(index) + ']');
  return element;
}

std::vector<Object> Objects::parts_of(const Object& object) const {
  std::vector<Object> parts;
  const auto [start, size] = object.extent;
  if (is_array(object)) {
    for (std::uintptr_t at = start; at < start + size && parts.size() < first_few;) {
      parts.push_back(element_at(object, at));
      at += parts.back().extent.size;
    }
    return parts;
  }
  const Layout& layout = layout_of(object.type);
  for (const auto& [member, type, extent] : layout.members) {
    parts.push_back({member_name(object, layout.is_librarys, member),
                     type,
                     {start + extent.address, extent.size}});
  }
  return parts;
}

Object Objects::part_at(const Object& object, Extent extent) const {
  if (layout_of(object.type).is_librarys && !is_open(object.type) && !is_array(object))
    return object;
  const std::vector<Object> parts =
      is_array(object) ? std::vector{element_at(object, extent.address)} : parts_of(object);
  const Object* best = nullptr;
  for (const Object& part : parts) {
    const std::uintptr_t last = extent.address + std::max<std::size_t>(extent.size, 1) - 1;
    if (!part.extent.covers(extent.address) || !part.extent.covers(last)) continue;
    // A member follows the empty base that it overlaps. In a union, the size is the only hint.
    const bool is_union = object.type.tag() == DW_TAG_union_type;
    if (best == nullptr || !is_union || part.extent.size < best->extent.size) best = &part;
  }
  return best != nullptr ? part_at(*best, extent) : object;
}

void Objects::add_pointers(const Object& object, std::vector<Object>& pointers) const {
  if (object.type.tag() == DW_TAG_pointer_type) {
    const Entry target = sources_.type_of(object.type);
    if (target.tag() == DW_TAG_subroutine_type) return;
    pointers.push_back(make(object.name, target, word_at(object.extent.address)));
  } else if (!is_array(object)) {
    for (const Object& part : parts_of(object)) add_pointers(part, pointers);
  }
}

void Objects::add_owned(const Object& owner, std::vector<Object>& targets) const {
  std::vector<Object> pointers;
  add_pointers(owner, pointers);
  if (pointers.empty()) return;
  const std::string_view kind = owner.type.name();
  Object first = pointers.front();
  if (kind.starts_with("vector<") && !kind.starts_with("vector<bool") && pointers.size() > 1) {
    const std::uintptr_t end = std::max(pointers[1].extent.address, first.extent.address);
    first.extent.size = end - first.extent.address;
    first.form = Object::Form::elements;
    targets.push_back(first);
  } else if (kind.starts_with("unique_ptr<") || kind.starts_with("shared_ptr<") ||
             kind.starts_with("atomic<")) {
    first.name.insert(0, "*");
    first.form = Object::Form::pointee;
    targets.push_back(first);
  }
  for (const Object& pointer : pointers) {
    targets.push_back({owner.name, {}, pointer.extent, Object::Form::contents});
  }
}

void Objects::add_targets(const Object& object, std::vector<Object>& targets) const {
  const bool is_pointer = object.type.tag() == DW_TAG_pointer_type;
  if (is_array(object) || is_open(object.type) ||
      (object.type.is_class() && !layout_of(object.type).is_librarys)) {
    for (const Object& part : parts_of(object)) add_targets(part, targets);
  } else if (object.type.is_class()) {
    add_owned(object, targets);
  } else if (is_pointer || object.type.is_reference()) {
    targets.push_back(make((is_pointer ? "*" : "") + object.name, sources_.type_of(object.type),
                           word_at(object.extent.address)));
    if (is_pointer) targets.back().form = Object::Form::pointee;
  }
}

}  // namespace poolproof::check::story
