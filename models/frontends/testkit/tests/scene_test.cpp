// What a trace would call each kind of object, asked of this program's own memory.
#include <gtest/gtest.h>

#include <array>
#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "frontends/testkit/story/scene.hpp"

namespace poolproof::scene_test {

struct Node {
  int value = 0;
  Node* next = nullptr;
};

struct Counted {
  long count = 0;
};

struct Queue : Counted {
  std::mutex mutex;
  std::atomic<Node*> head{nullptr};
  std::array<Node, 3> spare;
  std::pair<int, int> range;
  union {
    long wide = 0;
    char narrow;
  };
  static inline int made = 0;
};

Queue queue;
int grid[4][5];  // NOLINT(*-c-arrays)
thread_local Node own;

class Scene : public testing::Test {
 protected:
  static void SetUpTestSuite() { scene = std::make_unique<check::story::Scene>(); }

  template <class T>
  static std::string name_of(const T& object) {
    return name_at({reinterpret_cast<std::uintptr_t>(&object), sizeof object});
  }

  static std::string name_at(check::story::Extent extent) {
    std::string name;
    check::story::with_stack([&](check::story::Stack stack) {
      stack.erase(stack.begin(), stack.begin() + 3);  // These frames have names for it too.
      scene->see(stack);
      name = scene->name_of(scene->mention(extent));
    });
    return name;
  }

  static std::string name_another_local() {
    const Node local;
    return name_of(local.next);
  }

  static void allocated(const void* block, std::size_t size) {
    scene->allocate({reinterpret_cast<std::uintptr_t>(block), size}, {{"src/x.cpp", 12}});
  }

  static inline std::unique_ptr<check::story::Scene> scene;
};

TEST_F(Scene, NamesStaticsAndTheirParts) {
  static int calls = 0;
  EXPECT_EQ(name_of(calls), "calls");
  EXPECT_EQ(name_of(Queue::made), "made");
  EXPECT_EQ(name_of(own.next), "own.next");
  EXPECT_EQ(name_of(grid[2][3]), "grid[2][3]");
  EXPECT_EQ(name_of(queue), "queue");
  EXPECT_EQ(name_of(queue.count), "queue.count");
  EXPECT_EQ(name_of(*queue.mutex.native_handle()), "queue.mutex");
  EXPECT_EQ(name_of(queue.spare[2].next), "queue.spare[2].next");
  EXPECT_EQ(name_of(queue.range.second), "queue.range.second");
  EXPECT_EQ(name_of(queue.wide), "queue.wide");
  EXPECT_EQ(name_of(queue.narrow), "queue.narrow");
}

TEST_F(Scene, NamesTheLocalsOfOuterFramesAndTellsNamesakesApart) {
  const Node local;
  alignas(64) const int aligned = 0;
  EXPECT_EQ([&] { return name_of(local.next); }(), "local.next");
  EXPECT_EQ(name_of(aligned), "aligned");
  EXPECT_EQ(name_another_local(), "local#2.next");
}

TEST_F(Scene, NamesTheHeapByThePointersThatLeadThere) {
  const auto unique = std::make_unique<Queue>();
  const auto shared = std::make_shared<int>();
  const std::vector<Node> nodes(40);
  std::vector<std::unique_ptr<Node>> owners;
  owners.push_back(std::make_unique<Node>());
  EXPECT_EQ(name_of(unique->head), "unique->head");
  EXPECT_EQ(name_of(*shared), "*shared");
  EXPECT_EQ(name_of(nodes[37].value), "nodes[37].value");
  EXPECT_EQ(name_of(owners[0]->next), "owners[0]->next");

  unique->head = new Node{1, new Node};
  EXPECT_EQ(name_of(unique->head.load()->next->value), "unique->head->next->value");
  delete unique->head.load()->next;
  delete unique->head;
}

TEST_F(Scene, NamesABlockWithNoTypedPointerByItsOwnerOrItsLine) {
  // Never freed, so that no other test meets them again.
  static auto* const numbers = new int[10];
  static void* const untyped = new char[24];
  static auto& table = *new std::map<int, int>{{1, 2}};
  allocated(numbers, 10 * sizeof(int));
  allocated(untyped, 24);
  allocated(reinterpret_cast<char*>(&*table.begin()) - 32, 40);
  EXPECT_EQ(name_of(numbers[7]), "numbers[7]");
  EXPECT_EQ(name_of(static_cast<char*>(untyped)[16]), "byte 16 of the block allocated at x.cpp:12");
  EXPECT_EQ(name_of(table.at(1)), "the contents of table");
}

TEST(Sources, CountsAHeaderOnlyLibraryAsTheUsers) {
  using check::story::is_users;
  EXPECT_TRUE(is_users("/usr/include/boost/asio/thread_pool.hpp"));
  EXPECT_FALSE(is_users("/usr/include/c++/12/mutex"));
  EXPECT_FALSE(is_users("/usr/include/x86_64-linux-gnu/c++/12/bits/gthr-default.h"));
}

}  // namespace poolproof::scene_test
