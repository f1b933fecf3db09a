// A program at one moment of a replay: its threads' stacks and its blocks, and so what the user
// would call any address.
//
// Invariant: two objects never share a name, and a block keeps the first name that it gets,
// unless that is `this`.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "frontends/testkit/story/stack.hpp"

namespace poolproof::check::story {

struct Block {
  Extent extent;
  Place allocated;
  bool by_library = false;      ///< The user's own code did not ask for it.
  std::vector<Object> objects;  ///< What typed pointers have shown to be in it.
  std::string owner;            ///< A library's object that points into it.
};

/// Some bytes, as they were known at one moment. Their block may yet get a better name.
struct Mention {
  Extent extent;
  std::optional<Object> object;
  const Block* block = nullptr;
};

/// Where a thread is, from the user's side.
struct Position {
  Place place;                    ///< In the innermost of the user's functions.
  Extent call;                    ///< Its frame and instruction, which tell one call from another.
  const Level* callee = nullptr;  ///< The library's function that it has called, if that is known.
  Entry callees_class;
  std::uintptr_t callees_object = 0;
};

class Scene {
 public:
  /// Notes the stack of the thread that calls this.
  void see(const Stack& stack);
  void allocate(Extent extent, const Position& position);

  Position position_of(const Stack& stack);
  Mention mention(Extent extent);

  /// The part of a variable or a typed block that was meant.
  [[nodiscard]] std::optional<Object> object_of(const Mention& mention) const;

  /// Empty if nothing is known.
  [[nodiscard]] std::string name_of(const Mention& mention) const;

  /// A variable of a function in progress comes with the line that the function is at.
  struct Root {
    Object object;
    Place place;
  };

  /// The variables in scope on all stacks, the latest seen first, and then the static ones.
  std::vector<Root> roots();

  /// Shows `visit` what the roots lead to, the nearest first, until it returns false.
  void follow(const std::vector<Root>& roots, const std::function<bool(const Object&)>& visit);

  [[nodiscard]] const Objects& objects() const { return objects_; }

 private:
  struct Thread {
    Stack stack;
    std::uintptr_t pointer = 0;
  };

  void add_locals(const Thread& thread, std::vector<Root>& roots);
  Block* block_at(std::uintptr_t address);
  std::optional<Object> find_variable(const std::vector<Root>& roots, std::uintptr_t address) const;
  std::optional<Object> find_target(const std::vector<Root>& roots, std::uintptr_t address);
  bool rename(Block& block, const std::vector<Root>& roots, std::uintptr_t address);
  Object numbered(Object object, const Block* block);

  Sources sources_;
  Objects objects_{sources_};
  std::deque<Thread> threads_;
  std::deque<Block> blocks_;
  std::map<std::uintptr_t, Block*> latest_blocks_;  ///< Freed or not, by address.

  std::map<std::tuple<const Block*, Extent, std::string>, std::string> names_;
  std::map<std::string, int> bearers_;
  std::map<const void*, int> failed_searches_;  ///< By block, or else by address.
};

}  // namespace poolproof::check::story
