// What happens when the runtime is loaded. A program that asks for no search of its own is searched
// whole, from its static constructors on.
#include <unistd.h>

#include <cstdlib>
#include <ios>
#include <string>
#include <vector>

#include "frontends/instrumented/host.hpp"
#include "frontends/instrumented/imports.hpp"
#include "frontends/instrumented/runtime.hpp"
#include "frontends/testkit/story/entry.hpp"

namespace poolproof::instrumented {
namespace {

using Main = int (*)(int, char**, char**);

/// An old C program's main may return nothing, or a pointer. Its status is then 0.
bool returns_int(Main main) {
  const Image image;
  const Module& executable = image.modules().front();
  const Dwarf_Addr address = word_of(main) - executable.bias;
  for (const check::story::Entry& unit : check::story::units_of(executable)) {
    if (!unit.has_code_at(address)) continue;
    for (const check::story::Entry& each : unit.children()) {
      if (each.has_code_at(address)) return each.type().tag() == DW_TAG_base_type;
    }
  }
  return true;
}

template <class Function>
std::span<Function> functions_in(const Loaded& module, Elf64_Sxword array, Elf64_Sxword size) {
  return {pointer_of<Function>(module.bias + module.entry(array)),
          module.entry(size) / sizeof(Function)};
}

// The arguments are copied to the heap, where a program may change them.
[[noreturn]] int search_main(Main main, int count, char** given) {
  std::vector<std::string> texts(given, given + count);
  std::vector<char*> arguments;
  for (std::string& text : texts) arguments.push_back(text.data());
  arguments.push_back(nullptr);
  const bool has_status = returns_int(main);
  const Loaded& program = loaded_modules().front();
  std::exit(check::detail::run_program([&] {
    for (const auto last : functions_in<void (*)(void*)>(program, DT_FINI_ARRAY, DT_FINI_ARRAYSZ)) {
      process.at_exit = new Farewell{last, nullptr, process.at_exit};  // NOLINT(*-owning-memory)
    }
    for (const Main first : functions_in<Main>(program, DT_INIT_ARRAY, DT_INIT_ARRAYSZ)) {
      first(count, arguments.data(), environ);
    }
    const int status = main(count, arguments.data(), environ);
    exit_process(has_status ? status : 0);
  }));
}

bool asks_for_a_search(const Loaded& module) {
  return module.kind != Loaded::Kind::pure &&
         (module.imports_any("_ZN9poolproof5check3runE") ||
          module.imports_any("_ZN9poolproof7checker7exploreE") ||
          module.imports_any("_ZN9poolproof7checker6sampleE"));
}

[[gnu::constructor]] void load_runtime() {
  static const std::ios_base::Init streams;
  const bool is_whole_program = std::ranges::none_of(loaded_modules(), asks_for_a_search);
  rebind_imports(is_whole_program ? word_of(&search_main) : 0);
  install_front_end(is_whole_program);
}

}  // namespace
}  // namespace poolproof::instrumented
