// Which function of the runtime stands in for each of the C and C++ libraries', inside a search.
// Each file of this folder adds its own. A call that is not in the table is refused.
#pragma once

#include <string_view>
#include <unordered_map>

#include "frontends/instrumented/runtime.hpp"

namespace poolproof::instrumented {

class Table {
 public:
  /// Stands for the real function, where that keeps no state and touches no memory of the caller's.
  static constexpr std::uint64_t harmless = 1;

  /// `names` has one or more, with spaces between. The model is a function, or a plain lambda.
  template <class Model>
  void add(std::string_view names, Model model) {
    add_address(names, word_of(+model));
  }
  void add_harmless(std::string_view names) { add_address(names, harmless); }

  /// For calls that would change nothing that a program can see.
  void add_idle(std::string_view names) {
    add(names, [] { return 0L; });
  }

  /// The model's address, `harmless`, or 0.
  std::uint64_t find(std::string_view name) const {
    const auto entry = models_.find(name);
    return entry != models_.end() ? entry->second : 0;
  }

 private:
  void add_address(std::string_view names, std::uint64_t model) {
    while (!names.empty()) {
      const std::string_view name = names.substr(0, names.find(' '));
      models_[name] = model;
      names.remove_prefix(std::min(name.size() + 1, names.size()));
    }
  }

  std::unordered_map<std::string_view, std::uint64_t> models_;
};

void add_atomic_calls(Table& table);
void add_calls_by_arguments(Table& table);
void add_clock_calls(Table& table);
void add_heap_calls(Table& table);
void add_library_calls(Table& table);
void add_lock_calls(Table& table);
void add_printing_calls(Table& table);
void add_process_calls(Table& table);
void add_signalling_calls(Table& table);
void add_string_calls(Table& table);
void add_thread_calls(Table& table);

}  // namespace poolproof::instrumented
