// Which memory orders a passing program needs: each of its operations is tried at each weaker one.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include <poolproof/check/search.hpp>
#include <poolproof/checker/detail/native.hpp>

namespace poolproof::check {
namespace story {
class Scene;
}
namespace detail {

/// While it lives, it hears of each atomic operation that the user's code asks for.
class Weakener {
 public:
  explicit Weakener(checker::detail::Native& native);
  Weakener(const Weakener&) = delete;
  Weakener& operator=(const Weakener&) = delete;
  ~Weakener();

  using Search = std::function<checker::SearchResult()>;

  /// A compare-exchange has an order for each.
  enum class Outcome : std::uint8_t { success, failure };

  /// Tries those that it has heard of so far, one at a time. `search` runs the program once more.
  std::vector<OrderNeed> try_each(const Search& search);

 private:
  using Flags = checker::detail::Flags;
  using Site = std::tuple<std::string, int, checker::Action, Flags>;  ///< First the file and line.

  const Site* site_of_caller(checker::Action action, Flags flags);
  OrderNeed try_part(const Site& site, Outcome outcome, const Search& search);
  Flags order_for(checker::Action action, Flags flags);

  checker::detail::Native& native_;
  std::unique_ptr<story::Scene> scene_;
  std::set<Site> sites_;
  std::map<std::vector<void*>, const Site*> by_calls_;  ///< Null for a library's own operation.
  const Site* weakened_ = nullptr;
  Flags in_its_place_{};
};

}  // namespace detail
}  // namespace poolproof::check
