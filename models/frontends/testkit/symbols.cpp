#include "frontends/testkit/symbols.hpp"

#include <cxxabi.h>
#include <execinfo.h>
#include <fmt/core.h>
#include <link.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <sstream>

#include <poolproof/checker/detail/calls.hpp>

// The linker puts these around the static variables.
extern "C" char __data_start, _end;

namespace poolproof::check::detail {
namespace {

using checker::detail::pointer_of;
using checker::detail::word_of;

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

/// How far the executable has been moved from the addresses in its file.
std::uintptr_t load_bias() { return _r_debug.r_map->l_addr; }

std::istringstream run_on_executable(std::string_view tool, std::string_view arguments = "") {
  const std::string command = fmt::format("{} /proc/{}/exe {}", tool, getpid(), arguments);
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> pipe(popen(command.c_str(), "r"), pclose);
  std::string output;
  for (std::array<char, 4096> part{}; pipe && std::fgets(part.data(), part.size(), pipe.get());) {
    output += part.data();
  }
  return std::istringstream(output);
}

std::string demangled(const std::string& symbol) {
  const std::unique_ptr<char, void (*)(void*)> name(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
  return name && symbol.starts_with("_Z") ? name.get() : symbol;
}

std::vector<Variable> read_variables() {
  std::vector<Variable> variables;
  std::istringstream table = run_on_executable("nm --defined-only --no-sort --portability");
  for (std::string line; std::getline(table, line);) {
    std::string symbol;
    char kind = 0;
    std::uintptr_t address = 0;
    std::size_t size = 0;
    if (!(std::istringstream(line) >> symbol >> kind >> std::hex >> address >> size)) continue;
    address += load_bias();
    if (address < word_of(&__data_start) || address + size > word_of(&_end)) continue;
    symbol = symbol.substr(0, symbol.find('@'));  // A shared library's has its version there.
    variables.push_back({demangled(symbol), pointer_of<const char>(address), size});
  }
  return variables;
}

}  // namespace

bool is_users(std::string_view file) {
  constexpr std::array folders{
      "/include/c++/",   "/include/poolproof/",        "/include/gtest/",      "/include/relacy/",
      "/models/engine/", "/models/frontends/testkit/", "/models/pool/adapter/"};
  if (contains(file, "/tests/") && !contains(file, "/include/")) return true;
  return !file.empty() &&
         std::ranges::none_of(folders, [&](const char* folder) { return contains(file, folder); });
}

bool is_pools(std::string_view file) {
  return contains(file, "/include/poolproof/") && !contains(file, "/include/poolproof/check");
}

std::vector<std::uintptr_t> calls_in_progress() {
  std::array<void*, 64> returns{};
  std::vector<std::uintptr_t> calls(backtrace(returns.data(), returns.size()));
  for (std::size_t i = 0; i < calls.size(); ++i) calls[i] = word_of(returns[i]) - 1 - load_bias();
  return calls;
}

// For each address addr2line prints that, and then a FILE:LINE for each inlined call.
std::map<std::uintptr_t, Place> users_places(const std::set<std::uintptr_t>& calls) {
  std::string addresses;
  for (const std::uintptr_t call : calls) addresses += fmt::format("{:#x} ", call);
  std::istringstream lines = run_on_executable("addr2line -a -i -e", addresses + "</dev/null");
  std::map<std::uintptr_t, Place> places;
  std::uintptr_t call = 0;
  for (std::string line; std::getline(lines, line);) {
    const std::size_t colon = line.rfind(':');
    if (colon == std::string::npos) {
      call = std::strtoull(line.c_str(), nullptr, 16);
    } else if (const Place place{line.substr(0, colon), std::atoi(&line[colon + 1])};
               place.line > 0 && is_users(place.file)) {
      places.emplace(call, place);
    }
  }
  return places;
}

const std::vector<Variable>& static_variables() {
  static const std::vector<Variable> variables = read_variables();
  return variables;
}

}  // namespace poolproof::check::detail
