#include "symbols.hpp"

#include <backtrace.h>

#include <algorithm>
#include <array>

#include <poolproof/checker/detail/calls.hpp>

namespace poolproof::check::detail {
namespace {

/// Missing information only makes a trace plainer.
void ignore_error(void* /*data*/, const char* /*message*/, int /*number*/) {}

backtrace_state* symbols() {
  static backtrace_state* const state = backtrace_create_state(nullptr, 0, ignore_error, nullptr);
  return state;
}

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

}  // namespace

void load_symbols() { variable_at(nullptr); }

bool is_users(std::string_view file) {
  constexpr std::array folders{"/include/c++/",    "/include/poolproof/", "/include/gtest/",
                               "/include/relacy/", "/models/checker/",    "/models/testkit/src/"};
  const bool is_libc = file.ends_with(".c") || file.ends_with(".S") || contains(file, "sysdeps/");
  return !file.empty() && !is_libc &&
         std::ranges::none_of(folders, [&](const char* folder) { return contains(file, folder); });
}

bool is_pools(std::string_view file) {
  return contains(file, "/include/poolproof/") && !contains(file, "/include/poolproof/check");
}

std::optional<Place> users_place() {
  const auto on_frame = [](void* found, std::uintptr_t, const char* file, int line, const char*) {
    if (file == nullptr || line == 0 || !is_users(file)) return 0;
    *static_cast<std::optional<Place>*>(found) = Place{file, line};
    return 1;
  };
  std::optional<Place> place;
  backtrace_full(symbols(), 0, on_frame, ignore_error, &place);
  return place;
}

std::string variable_at(const void* address) {
  const auto on_symbol = [](void* found, std::uintptr_t, const char* name, std::uintptr_t,
                            std::uintptr_t) {
    if (name != nullptr) *static_cast<std::string*>(found) = name;
  };
  std::string name;
  backtrace_syminfo(symbols(), checker::detail::word_of(address), on_symbol, ignore_error, &name);
  return name;
}

}  // namespace poolproof::check::detail
