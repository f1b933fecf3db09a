#include "frontends/testkit/story/scene.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

namespace poolproof::check::story {
namespace {

// These keep a long trace over a large heap quick. Past them, a block goes by its line.
constexpr std::size_t most_targets = 500;
constexpr int most_searches = 12;

constexpr std::string_view guard_prefix = "guard variable for ";

bool is_this(const Object& object) {
  return object.name == "this" || object.name == "*this" || object.name.starts_with("this->") ||
         object.name.starts_with("*this#");
}

/// A pointer to the start of a block that has room for several is taken for an array.
Object fitted(Object object, const Block* block) {
  const auto [address, size] = object.extent;
  if (block == nullptr || block->extent.address != address) return object;
  if (object.form != Object::Form::pointee || size == 0) return object;
  const bool may_be_base = object.type.has(DW_AT_containing_type) || is_this(object);
  if (may_be_base || block->extent.size == size || block->extent.size % size != 0) return object;
  return {object.name.substr(1), object.type, block->extent, Object::Form::elements};
}

const Object* object_at(const Block& block, std::uintptr_t address) {
  const auto found = std::ranges::find_if(
      block.objects, [&](const Object& object) { return object.extent.covers(address); });
  return found != block.objects.end() ? &*found : nullptr;
}

/// Whether the statement that allocated it is still running.
bool is_being_made(const Block& block, const std::vector<Scene::Root>& roots) {
  return std::ranges::any_of(roots, [&](const Scene::Root& root) {
    return root.place.line == block.allocated.line && root.place.file == block.allocated.file;
  });
}

/// "f()::table" is "table" to its function, and its guard stands for its initialisation.
std::string symbols_name(const Symbol& symbol) {
  const std::string name = demangled(symbol.name);
  const std::size_t scope = name.rfind(")::");
  const bool is_guard = name.starts_with(guard_prefix);
  const std::size_t start = scope != std::string::npos ? scope + 3
                            : is_guard                 ? guard_prefix.size()
                                                       : 0;
  return (is_guard ? "the initialisation of " : "") + name.substr(start);
}

}  // namespace

void Scene::see(const Stack& stack) {
  if (stack.empty()) return;
  std::erase_if(threads_,
                [&](const Thread& thread) { return thread.stack.back().top == stack.back().top; });
  threads_.push_front({stack, reinterpret_cast<std::uintptr_t>(__builtin_thread_pointer())});
}

void Scene::allocate(Extent extent, const Position& position) {
  latest_blocks_.erase(latest_blocks_.lower_bound(extent.address),
                       latest_blocks_.lower_bound(extent.address + extent.size));
  const bool by_library = position.callee != nullptr || position.place.file.empty();
  latest_blocks_[extent.address] = &blocks_.emplace_back(Block{extent, position.place, by_library});
}

Block* Scene::block_at(std::uintptr_t address) {
  const auto after = latest_blocks_.upper_bound(address);
  if (after == latest_blocks_.begin()) return nullptr;
  Block* const block = std::prev(after)->second;
  return block->extent.covers(address) ? block : nullptr;
}

Position Scene::position_of(const Stack& stack) {
  Position position;
  Bearings callees;
  for (const Frame& frame : stack) {
    const Site& site = sources_.site_of(frame.call);
    if (site.levels.empty()) position.callee = nullptr;
    for (const Level& level : site.levels) {
      if (!level.users) {
        position.callee = &level;
        callees = {site.module, site.levels.back().function, frame};
        continue;
      }
      position.place = level.place;
      position.call = {frame.top, frame.call};
      if (position.callee == nullptr) return position;
      for (const Entry& variable : position.callee->variables) {
        if (variable.name() != "this") continue;
        position.callees_class = sources_.type_of(variable.type());
        position.callees_object = objects_.word_at(address_of(variable, callees, objects_));
      }
      return position;
    }
  }
  return {};
}

void Scene::add_locals(const Thread& thread, std::vector<Root>& roots) {
  for (const Frame& frame : thread.stack) {
    const Site& site = sources_.site_of(frame.call);
    for (const Level& level : site.levels) {
      if (!level.users) continue;
      const Bearings bearings{site.module, site.levels.back().function, frame};
      for (const Entry& variable : level.variables) {
        const std::uintptr_t address = address_of(variable, bearings, objects_);
        if (address == 0 || is_reserved(variable.name())) continue;
        const Entry type = sources_.type_of(variable);
        roots.push_back({objects_.make(std::string(variable.name()), type, address), level.place});
      }
    }
  }
}

std::vector<Scene::Root> Scene::roots() {
  std::vector<Root> roots;
  for (const Thread& thread : threads_) add_locals(thread, roots);
  for (const auto& [module, variable] : sources_.statics()) {
    if (is_reserved(variable.name())) continue;
    std::set<std::uintptr_t> addresses;  // A thread_local has one for each thread.
    for (const Thread& thread : threads_) {
      addresses.insert(
          address_of(variable, {.module = module, .thread_pointer = thread.pointer}, objects_));
    }
    for (const std::uintptr_t address : addresses) {
      Object object =
          objects_.make(std::string(variable.name()), sources_.type_of(variable), address);
      if (const Symbol* const symbol = sources_.symbol_at(address))
        object.extent.size = symbol->size;
      roots.push_back({object});
    }
  }
  return roots;
}

// `this` says least, so it comes last. A lambda's `this` leads only to its captures.
void Scene::follow(const std::vector<Root>& roots,
                   const std::function<bool(const Object&)>& visit) {
  std::set<std::pair<std::uintptr_t, const void*>> seen;
  for (const bool through_this : {false, true}) {
    std::vector<Object> targets;
    for (const auto& [object, place] : roots) {
      const bool is_closure = object.type.type().name().empty();
      if ((is_this(object) && !is_closure) == through_this) objects_.add_targets(object, targets);
    }
    for (std::size_t next = 0, typed = 0; next < targets.size() && typed < most_targets; ++next) {
      const Object target = fitted(targets[next], block_at(targets[next].extent.address));
      if (target.extent.address == 0) continue;
      const bool is_closure = target.type.is_class() && target.type.name().empty();
      if (is_this(target) && !is_closure && !through_this) continue;
      if (!seen.emplace(target.extent.address, target.type.die()->addr).second) continue;
      if (!visit(target)) return;
      if (target.type) ++typed;
      objects_.add_targets(target, targets);
    }
  }
}

std::optional<Object> Scene::find_variable(const std::vector<Root>& roots,
                                           std::uintptr_t address) const {
  for (const Root& root : roots) {
    if (root.object.extent.covers(address)) return root.object;
  }
  if (const Symbol* const symbol = sources_.symbol_at(address)) {
    return Object{symbols_name(*symbol), {}, {symbol->address, symbol->size}};
  }
  return std::nullopt;
}

std::optional<Object> Scene::find_target(const std::vector<Root>& roots, std::uintptr_t address) {
  Block* const block = block_at(address);
  std::optional<Object> found;
  follow(roots, [&](const Object& target) {
    if (target.form != Object::Form::contents) {
      if (target.extent.covers(address)) found = target;
    } else if (block != nullptr && block->owner.empty()) {
      if (block->extent.covers(target.extent.address)) block->owner = target.name;
    }
    return !found;
  });
  return found;
}

Object Scene::numbered(Object object, const Block* block) {
  const Extent identity{object.extent.address, block != nullptr ? 0 : object.extent.size};
  // Stack is used again by other variables, so there the name is part of the identity.
  const std::string kind =
      object.form == Object::Form::single ? object.name : std::string(object.type.name());
  const auto [entry, is_new] = names_.try_emplace({block, identity, kind}, object.name);
  // Elements have their pointer's name, but are always shown with an index.
  int& bearers = bearers_[object.name + (object.form == Object::Form::elements ? "[]" : "")];
  if (is_new && ++bearers > 1) entry->second += fmt::format("#{}", bearers);
  object.name = entry->second;
  return object;
}

/// A constructor knows its object only as `this`. Says whether a variable now leads to it.
bool Scene::rename(Block& block, const std::vector<Root>& roots, std::uintptr_t address) {
  const std::optional<Object> object = find_target(roots, address);
  if (!object || is_this(*object)) return false;
  std::erase_if(names_, [&](const auto& name) {
    return std::get<0>(name.first) == &block && name.second.starts_with("*this");
  });
  block.objects.insert(block.objects.begin(), numbered(*object, &block));
  return true;
}

Mention Scene::mention(Extent extent) {
  Block* const block = block_at(extent.address);
  const Object* const known = block != nullptr ? object_at(*block, extent.address) : nullptr;
  if (known != nullptr && !is_this(*known)) return {extent, {}, block};
  int& failures =
      failed_searches_[block != nullptr ? block : reinterpret_cast<void*>(extent.address)];
  if (block != nullptr && failures >= most_searches) return {extent, {}, block};
  const std::vector<Root> variables = roots();
  if (known != nullptr) {
    if (!is_being_made(*block, variables) && !rename(*block, variables, extent.address)) ++failures;
    return {extent, {}, block};
  }
  std::optional<Object> object = find_variable(variables, extent.address);
  if (!object && failures < most_searches) object = find_target(variables, extent.address);
  if (!object) ++failures;
  if (object) object = numbered(*object, block);
  if (object && block != nullptr) block->objects.push_back(*object);
  return {extent, object, block};
}

std::optional<Object> Scene::object_of(const Mention& mention) const {
  const Object* whole = mention.object ? &*mention.object : nullptr;
  if (mention.block != nullptr) whole = object_at(*mention.block, mention.extent.address);
  if (whole == nullptr) return std::nullopt;
  return objects_.part_at(*whole, mention.extent);
}

std::string Scene::name_of(const Mention& mention) const {
  if (const std::optional<Object> object = object_of(mention)) {
    return (object->type.is_reference() ? "the reference to " : "") + object->name;
  }
  if (mention.block == nullptr) return "";
  const Block& block = *mention.block;
  if (!block.owner.empty()) return "the contents of " + block.owner;
  const std::size_t offset = mention.extent.address - block.extent.address;
  return (offset > 0 ? fmt::format("byte {} of ", offset) : "") +
         (block.allocated.file.empty() ? "a library's block"
                                       : "the block allocated at " + block.allocated.text());
}

}  // namespace poolproof::check::story
