#include "frontends/instrumented/imports.hpp"

#include <dlfcn.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <unordered_map>

#include "frontends/instrumented/calls/table.hpp"
#include "support/symbols.hpp"

namespace poolproof::instrumented {

/// The assembly below knows this layout.
struct Route {
  std::uint64_t outside;
  std::uint64_t inside;
  const char* name;
  const Loaded* unseen;  ///< The library whose code it would run, if it is refused only for that.
};

constexpr std::size_t most_routes = 8192;
constexpr std::size_t gate_bytes = 16;

[[gnu::visibility("hidden"),
  gnu::used]] std::array<Route, most_routes> routes asm("poolproof_routes");
[[gnu::visibility("hidden")]] void first_gate() asm("poolproof_gates");
[[gnu::visibility("hidden")]] void refusing_gate() asm("poolproof_refusing_gate");
[[gnu::visibility("hidden"), gnu::used, noreturn]] void refuse_route(const Route* route) asm(
    "poolproof_refuse_route");

// One gate for each route. It may change no register that could hold an argument.
asm(R"(
    .text
    .balign 16
poolproof_gates:
    .set route, 0
    .rept 8192
    lea poolproof_routes + route(%rip), %r11
    jmp poolproof_choose_route
    .balign 16
    .set route, route + 32
    .endr
poolproof_choose_route:
    mov _ZN9poolproof7checker6detail4sideE@gottpoff(%rip), %r10
    cmpb $0, %fs:(%r10)
    je 1f
    cmpq $0, poolproof_setting(%rip)
    je 1f
    jmp *8(%r11)
1:  jmp *(%r11)
poolproof_refusing_gate:
    mov %r11, %rdi
    jmp poolproof_refuse_route
)");

namespace {

using Kind = Loaded::Kind;

std::size_t route_count = 0;

Table table_of_calls() {
  Table table;
  for (const auto add : {add_atomic_calls, add_calls_by_arguments, add_clock_calls, add_heap_calls,
                         add_library_calls, add_lock_calls, add_printing_calls, add_process_calls,
                         add_signalling_calls, add_string_calls, add_thread_calls}) {
    add(table);
  }
  return table;
}

/// The parts of libstdc++.so that work on a caller's objects, and that library.cpp does not follow.
bool works_unseen(std::string_view name) {
  constexpr std::array prefixes{"_ZNSt3pmr25monotonic",
                                "_ZNSt3pmr26synchronized",
                                "_ZNSt3pmr28unsynchronized",
                                "_ZNSt10filesystem",
                                "_ZNKSt10filesystem",
                                "_ZN9__gnu_cxx6__pool",
                                "_ZN9__gnu_cxx17__pool_alloc",
                                "_ZSt7getline",
                                "_ZStrsIw",
                                "_ZNSt13basic_istreamIw",
                                "_ZSt17__istream_extract"};
  return std::ranges::any_of(prefixes,
                             [&](const char* prefix) { return name.starts_with(prefix); });
}

/// Its `inside` is 0 if the call needs no gate.
Route route_for(const Table& table, const Loaded& caller, std::string_view name,
                std::uint64_t real) {
  const auto owner =
      std::ranges::find_if(loaded_modules(), [&](const Loaded& each) { return each.has(real); });
  Route route{real, table.find(name), name.data()};
  if (owner == loaded_modules().end() || owner->kind == Kind::program) return {};
  if (route.inside != 0) return route.inside == Table::harmless ? Route{} : route;
  const bool unseen = owner->kind == Kind::foreign || works_unseen(name);
  if (unseen && &*owner != &caller) route.unseen = &*owner;
  // Fibers share the rounding mode.
  const bool refused =
      owner->kind == Kind::c_library || route.unseen != nullptr || name.starts_with("feset");
  if (refused) route.inside = word_of(&refusing_gate);
  return route;
}

std::uint64_t gate_of(std::size_t route) { return word_of(&first_gate) + route * gate_bytes; }

}  // namespace

void refuse_route(const Route* route) {
  refuse_because(
      [](const void* given) {
        const Route& call = *static_cast<const Route*>(given);
        const std::string what = "a call of `" + demangled(call.name) + "`, which ";
        if (call.unseen == nullptr) return what + "is not modelled";
        const std::string library(call.unseen->name.substr(0, call.unseen->name.find('.')));
        return what + "was not instrumented (to let it run unseen, trust " + library + ")";
      },
      route);
}

// Lazy binding would overwrite a gate, and leave its scratch on a thread's stack, so none is left.
void rebind_imports(std::uint64_t start) {
  const Table table = table_of_calls();
  std::unordered_map<std::string_view, std::size_t> numbers;
  for (const Loaded& module : loaded_modules()) {
    if (module.kind == Kind::c_library || module.kind == Kind::pure) continue;
    mprotect(module.relocated.data(), module.relocated.size(), PROT_READ | PROT_WRITE);
    for (const auto& [name, slot, is_lazy] : module.imports) {
      const bool is_unbound = is_lazy && module.has(*slot);
      const std::uint64_t real = is_unbound ? word_of(dlsym(RTLD_DEFAULT, name.data())) : *slot;
      if (real == 0) continue;
      const bool starts = name == "__libc_start_main";
      *slot = starts && start != 0 ? start : real;
      const Route route = route_for(table, module, name, real);
      if (route.inside == 0 || starts) continue;
      const auto [number, is_new] = numbers.try_emplace(name, route_count);
      if (is_new && route_count == most_routes) {
        std::fputs("poolproof: the program imports more than 8,192 functions.\n", stderr);
        std::_Exit(2);
      }
      if (is_new) routes[route_count++] = route;
      *slot = gate_of(number->second);
    }
    mprotect(module.relocated.data(), module.relocated.size(), PROT_READ);
  }
}

bool is_trusted(std::string_view name, std::span<const std::string> names) {
  const auto has = [&](std::string_view part) { return name.find(part) != std::string_view::npos; };
  return has("libgtest") || has("libgmock") || std::ranges::any_of(names, has);
}

void trust_only(std::span<const std::string> names) {
  for (Route& route : std::span(routes).first(route_count)) {
    if (route.unseen == nullptr) continue;
    const bool trusted = is_trusted(route.unseen->name, names) || is_trusted(route.name, names);
    route.inside = trusted ? route.outside : word_of(&refusing_gate);
  }
}

}  // namespace poolproof::instrumented
