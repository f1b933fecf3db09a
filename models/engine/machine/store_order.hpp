// Each atomic's stores in modification order, by the steps of a trace that made them. It lets the
// trace say which store a late access read or followed, and which it missed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include <poolproof/checker/operation.hpp>

namespace poolproof::checker::detail {

class StoreOrder {
 public:
  /// Records an operation, and returns what to add to its words. That is nothing unless it is late.
  std::string note(const Operation& operation, std::size_t step) {
    if (operation.action > Action::compare) return "";
    std::vector<Store>& stores = stores_[operation.object];
    const bool counts_all = operation.action == Action::load || operation.action == Action::compare;
    auto missed = stores.end();
    for (int left = operation.late; left > 0 && missed != stores.begin();) {
      --missed;
      if (counts_all || !missed->modifies) --left;
    }
    std::string words;
    if (missed != stores.end()) {
      // A plain write may have begun a new life for the atomic since the store before.
      const bool has_source = missed != stores.begin() && missed[-1].value == operation.before;
      if (operation.action != Action::store) {
        words = has_source ? " (from step " + std::to_string(missed[-1].step) + ","
                           : " (its first value,";
      }
      words += writes(operation) ? (words.empty() ? " (" : " ") + std::string("ordered before")
                                 : " missing";
      words += " the store of step " + std::to_string(missed->step) + ')';
    }
    if (writes(operation)) {
      stores.insert(missed, {step, operation.after, operation.action != Action::store});
    }
    return words;
  }

 private:
  struct Store {
    std::size_t step;
    std::uint64_t value;
    bool modifies;
  };

  static bool writes(const Operation& operation) {
    return operation.action != Action::load && operation.succeeded;
  }

  std::map<const void*, std::vector<Store>> stores_;
};

}  // namespace poolproof::checker::detail
