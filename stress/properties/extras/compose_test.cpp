// Trees of futures, against the time and the way in which each must end.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <deque>
#include <functional>
#include <numeric>
#include <stdexcept>
#include <vector>

#include <poolproof/coroutine.hpp>

#include "pick.hpp"

namespace poolproof::properties::trees {
namespace {

/// A value, or one of these.
enum Ending : int { failed = -1, cancelled = -2, abandoned = -3 };

int ending_of(Future<int> future) {
  try {
    return future.get();
  } catch (const TaskDropped& dropped) {
    RC_ASSERT(future.is_cancelled() == (dropped.reason() == DropReason::cancelled));
    return future.is_cancelled() ? cancelled : abandoned;
  } catch (const std::range_error&) {
    return failed;
  }
}

/// A future, with what is expected of it. Time 0 is before it is composed.
struct Node {
  Future<int> future;
  int time = 0;
  int ending = 0;
};

Future<int> add(Future<int> left, Future<int> right) {
  const int first = co_await left;
  co_return first + co_await right;
}

class Tree {
 public:
  Node grow(int depth) {
    switch (depth == 0 ? 0 : pick(0, 6)) {
      case 1:
        return then(grow(depth - 1));
      case 2:
      case 3: {
        const Node left = grow(depth - 1);
        return sequence(left, grow(depth - 1));
      }
      case 4:
        return all(children(pick(0, 3), depth));
      case 5:
        return any(children(pick(1, 3), depth));
      default:
        return leaf();
    }
  }

  /// Ends the leaves in the order of their times, and calls `look` after each.
  void settle(const std::function<void(int time)>& look) {
    std::ranges::sort(leaves_, {}, &Leaf::time);
    for (Leaf& leaf : leaves_) {
      if (leaf.time > 0) end(leaf);
      look(leaf.time);
    }
  }

 private:
  struct Leaf {
    Promise<int> promise;
    int time = 0;
    int ending = 0;
  };

  static void end(Leaf& leaf) {
    if (leaf.ending >= 0) leaf.promise.set_value(leaf.ending);
    if (leaf.ending == failed)
      leaf.promise.set_exception(std::make_exception_ptr(std::range_error("")));
    if (leaf.ending == cancelled) leaf.promise.get_future().cancel();
    leaf.promise = {};
  }

  Node leaf() {
    Leaf& leaf = leaves_.emplace_back();
    leaf.time = pick(0, 9) * 1000;
    if (leaf.time > 0) leaf.time += static_cast<int>(leaves_.size());  // No two at one time.
    leaf.ending = pick(abandoned, 20);
    Node node{leaf.promise.get_future(), leaf.time, leaf.ending};
    if (leaf.time == 0) end(leaf);
    return node;
  }

  std::vector<Node> children(int count, int depth) {
    std::vector<Node> nodes;
    while (count-- > 0) nodes.push_back(grow(depth - 1));
    return nodes;
  }

  static std::vector<Future<int>> futures_of(const std::vector<Node>& nodes) {
    std::vector<Future<int>> futures;
    for (const Node& node : nodes) futures.push_back(node.future);
    return futures;
  }

  static Node then(Node node) {
    const auto next = [](int value) {
      return value % 7 == 0 ? throw std::range_error("") : value + 1;
    };
    if (node.ending >= 0) node.ending = node.ending % 7 == 0 ? failed : node.ending + 1;
    node.future = std::move(node.future).share().then(next);
    return node;
  }

  /// Their sum, by a coroutine or by a link that returns a future.
  static Node sequence(Node left, const Node& right) {
    const auto follow = [later = right.future](int first) {
      return add(make_ready_future(first), later);
    };
    left.future =
        pick(0, 1) == 0 ? add(left.future, right.future) : std::move(left.future).then(follow);
    if (left.ending < 0) return left;
    return {left.future, std::max(left.time, right.time),
            right.ending < 0 ? right.ending : left.ending + right.ending};
  }

  static int mix(int digest, int value) { return (3 * digest + value) % 1000; }

  static Node all(const std::vector<Node>& nodes) {
    Node whole{when_all(futures_of(nodes)).then([](const std::vector<int>& values) {
      return std::accumulate(values.begin(), values.end(), 0, mix);
    })};
    for (const Node& node : nodes) {
      whole.time = std::max(whole.time, node.time);
      if (whole.ending >= 0)
        whole.ending = node.ending < 0 ? node.ending : mix(whole.ending, node.ending);
    }
    return whole;
  }

  static Node any(const std::vector<Node>& nodes) {
    const auto first = std::ranges::min_element(nodes, {}, &Node::time);
    const auto digest = [](Winner<int> won) { return mix(static_cast<int>(won.index), won.value); };
    const auto index = static_cast<int>(first - nodes.begin());
    return {when_any(futures_of(nodes)).then(digest), first->time,
            first->ending < 0 ? first->ending : mix(index, first->ending)};
  }

  std::deque<Leaf> leaves_;
};

RC_GTEST_PROP(Composed, ATreeEndsWhenAndHowItsLeavesSay, ()) {
  Tree tree;
  const Node root = tree.grow(4);
  RC_ASSERT(root.future.is_ready() == (root.time == 0));
  tree.settle([&](int time) { RC_ASSERT(root.future.is_ready() == (root.time <= time)); });
  RC_ASSERT(ending_of(root.future) == root.ending);
}

}  // namespace
}  // namespace poolproof::properties::trees
