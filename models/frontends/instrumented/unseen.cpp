// Walks the machine code of every unit that was compiled with -fsanitize=thread, as its debugging
// information records, and looks at each function that it calls or takes the address of, directly
// or through static data such as a virtual table.
#include "frontends/instrumented/unseen.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <set>

#include "frontends/instrumented/instruction.hpp"
#include "frontends/testkit/story/entry.hpp"

namespace poolproof::instrumented {
namespace {

using check::story::Entry;

constexpr std::size_t most_named = 3;
constexpr std::size_t longest_name = 100;
constexpr std::size_t largest_table = std::size_t{64} << 10U;

bool starts_with_any(std::string_view name, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [&](auto start) { return name.starts_with(start); });
}

/// GoogleTest, our own libraries, and the stubs and arithmetic that a compiler links in.
bool is_always_trusted(const Symbol& symbol) {
  const std::string_view name = symbol.name;
  if (starts_with_any(name, {"__atomic_", "__sync_"})) return false;
  if (starts_with_any(name, {"_ZN9poolproof", "_ZNK9poolproof"})) {
    return symbol.binding == Symbol::Binding::global;
  }
  if (starts_with_any(name, {"_ZNSt", "_ZNKSt", "_ZSt"})) return contains(name, "N7testing");
  return starts_with_any(name, {"__", "_ZN7testing", "_ZNK7testing", "_ZTVN7testing"}) ||
         name == "atexit" || name == "at_quick_exit" || name == "pthread_atfork";
}

/// A compiler's thunk, or its way in to a thread_local. It may have no debugging information.
bool only_passes_on(std::string_view name) {
  return starts_with_any(name, {"_ZTh", "_ZTv", "_ZTc", "_ZTW", "_ZTH"});
}

/// Whether it takes or returns a struct or a union.
bool passes_struct(const Entry& function) {
  const auto is_struct_parameter = [](const Entry& each) {
    return each.tag() == DW_TAG_formal_parameter && each.type().is_class();
  };
  return function.type().is_class() ||
         std::ranges::any_of(function.children(), is_struct_parameter);
}

struct Unseen {
  std::set<std::string> copies;
  std::set<std::string> functions;
  std::set<std::string> assembly;
  std::set<std::string> struct_passers;
};

class Survey {
 public:
  Survey(const Module& module, const std::vector<std::string>& trusted, Unseen& unseen)
      : module_(module), trusted_(trusted), unseen_(unseen), symbols_(module.symbols()) {
    std::erase_if(symbols_, [](const Symbol& symbol) {
      const bool is_label = symbol.size == 0 || symbol.name.ends_with(".localalias");
      return is_label && symbol.binding == Symbol::Binding::local;
    });
    for (const Entry& unit : check::story::units_of(module)) add_unit(unit);
  }

  /// Returns false if there is no instrumented code to be found.
  bool walk() {
    bool found = false;
    for (const Symbol& symbol : symbols_) {
      if (symbol.kind != Symbol::Kind::function || !is_instrumented(symbol)) continue;
      found = true;
      walk_code(symbol);
    }
    return found;
  }

  /// The loader prefers the executable's definition of a function to a library's own.
  void reach_definitions_of(const std::set<std::string_view>& names) {
    for (const Symbol& symbol : symbols_) {
      const bool is_shared = symbol.binding != Symbol::Binding::local;
      if (is_shared && symbol.kind == Symbol::Kind::function && names.contains(symbol.name)) {
        reach(symbol.address);
      }
    }
  }

  void add_own_and_imported(std::set<std::string_view>& names) const {
    names.insert(module_.imports.begin(), module_.imports.end());
    for (const Symbol& symbol : symbols_) {
      if (symbol.binding == Symbol::Binding::weak) names.insert(symbol.name);
    }
  }

 private:
  struct Range {
    std::uintptr_t end = 0;
    Entry unit;
    bool instrumented = false;
  };

  // A copy that the linker has dropped is at address 0, unless it is as long as the one kept. Then
  // instrumentation added nothing to it.
  void add_unit(const Entry& unit) {
    const std::string_view producer = unit.text(DW_AT_producer);
    const bool instrumented = contains(producer, " -fsanitize=thread") &&
                              !contains(producer, " -fno-sanitize=thread") &&
                              !contains(producer, " -fno-sanitize=all");
    const bool is_gccs_c =
        instrumented && contains(producer, "GNU C") && !contains(producer, "GNU C++");
    if (is_gccs_c) find_struct_passers(unit);
    for (const auto& [start, end] : unit.code()) {
      if (start <= 1) continue;
      Range& range = ranges_[start + module_.bias];
      if (!range.instrumented) range = {end + module_.bias, unit, instrumented};
    }
  }

  // GCC reports no copy of a struct into a call or out of one. In C++ a flag makes each a call of
  // its own.
  void find_struct_passers(const Entry& unit) {
    for (const Entry& each : unit.children()) {
      const std::string_view name = each.name();
      if (each.tag() != DW_TAG_subprogram || name.empty()) continue;
      if (passes_struct(each) && !is_trusted(name, unit)) {
        unseen_.struct_passers.insert(fmt::format("`{}`", name));
      }
    }
  }

  [[nodiscard]] Range range_of(const Symbol& function) const {
    const auto after = ranges_.upper_bound(function.address);
    const bool is_within =
        after != ranges_.begin() && function.address < std::prev(after)->second.end;
    return is_within ? std::prev(after)->second : Range();
  }

  [[nodiscard]] bool is_instrumented(const Symbol& function) const {
    return range_of(function).instrumented;
  }

  [[nodiscard]] bool is_trusted(const Symbol& function) const {
    return is_trusted(demangled(function.name), range_of(function).unit);
  }

  [[nodiscard]] bool is_trusted(std::string_view name, const Entry& unit) const {
    return std::ranges::any_of(trusted_, [&](const std::string& part) {
      return contains(name, part) || (unit && contains(unit.name(), part));
    });
  }

  static std::string quoted_name(const Symbol& function) {
    const std::string name = demangled(function.name);
    return fmt::format("`{:.{}}{}`", name, longest_name, name.size() > longest_name ? "..." : "");
  }

  void walk_code(const Symbol& function) {
    for (std::uintptr_t at = function.address; at < function.address + function.size;) {
      const Instruction instruction = decode(reinterpret_cast<const std::uint8_t*>(at));
      if (instruction.relative - function.address >= function.size) reach(instruction.relative);
      if (module_.bias == 0) reach(instruction.immediate);
      if (instruction.is_atomic && !is_trusted(function)) note_assembly(function, at);
      at += instruction.length;
    }
  }

  void note_assembly(const Symbol& function, std::uintptr_t instruction) {
    const check::story::Place place = range_of(function).unit.place_at(instruction - module_.bias);
    unseen_.assembly.insert(quoted_name(function) + " at " + place.text());
  }

  void walk_table(const Symbol& table) {
    const std::uintptr_t end = table.address + std::min(table.size, largest_table);
    for (std::uintptr_t at = table.address; at + sizeof at <= end; at += sizeof at) {
      std::uintptr_t word = 0;
      std::memcpy(&word, reinterpret_cast<const void*>(at), sizeof word);
      reach(word);
    }
  }

  void reach(std::uintptr_t address) {
    if (address == 0) return;
    const auto after = std::ranges::upper_bound(symbols_, address, {}, &Symbol::address);
    if (after == symbols_.begin()) return;
    const Symbol& symbol = *std::prev(after);
    const bool is_function = symbol.kind == Symbol::Kind::function;
    if (address - symbol.address >= (is_function ? 1 : symbol.size)) return;
    if (!reached_.insert(symbol.address).second || is_always_trusted(symbol)) return;
    if (!is_function) return walk_table(symbol);
    if (is_instrumented(symbol) || is_trusted(symbol)) return;
    if (only_passes_on(symbol.name)) return walk_code(symbol);
    const bool is_copy = symbol.binding == Symbol::Binding::weak;
    (is_copy ? unseen_.copies : unseen_.functions).insert(quoted_name(symbol));
  }

  const Module& module_;
  const std::vector<std::string>& trusted_;
  Unseen& unseen_;
  std::vector<Symbol> symbols_;
  std::map<std::uintptr_t, Range> ranges_;  ///< By their starts.
  std::set<std::uintptr_t> reached_;
};

/// The shortest names come first, as the likeliest to be the user's own.
std::string some_of(const std::set<std::string>& all) {
  std::vector<std::string> names(all.begin(), all.end());
  std::ranges::stable_sort(names, {}, [](const std::string& name) {
    return std::pair(contains(name, "std::"), name.size());
  });
  names.resize(std::min(names.size(), most_named));
  const std::size_t more = all.size() - names.size();
  return fmt::format("{}{}", fmt::join(names, ", "),
                     more > 0 ? fmt::format(" and {} more", more) : "");
}

}  // namespace

std::string unseen_code(const std::vector<std::string>& trusted) {
  const Image image;
  std::vector<std::string> sentences;
  Unseen unseen;
  std::set<std::string_view> wanted;
  const Module& executable = image.modules().front();
  const bool runs_main = std::ranges::none_of(executable.imports, [](std::string_view name) {
    return name.starts_with("_ZN9poolproof5check3run");
  });
  if (runs_main) wanted.insert("main");

  for (auto module = image.modules().rbegin(); module != image.modules().rend(); ++module) {
    const bool is_executable = &*module == &executable;
    Survey survey(*module, trusted, unseen);
    if (!survey.walk() && module->imports.contains("__tsan_init")) {
      sentences.push_back(fmt::format(
          "{} is stripped, or was not compiled with -g -grecord-gcc-switches, so there is no "
          "telling whether all its code is instrumented.",
          is_executable ? "The executable" : module->path));
    } else if (is_executable) {
      survey.reach_definitions_of(wanted);
    } else {
      survey.add_own_and_imported(wanted);
    }
  }

  const auto report = [&](const std::set<std::string>& names,
                          fmt::format_string<std::string> text) {
    if (!names.empty()) sentences.push_back(fmt::format(text, some_of(names)));
  };
  report(unseen.copies,
         "The linker kept an uninstrumented copy of {}. Put the instrumented objects first on the "
         "link line, or instrument the object that has the other copy.");
  report(unseen.functions,
         "Code that is not instrumented is linked in and used: {}. Compile it for "
         "poolproof::instrumented too or, if it shares nothing between threads, trust it by a part "
         "of its name or its source file's.");
  report(unseen.assembly,
         "Inline assembly has an atomic instruction, which the checker cannot see: {}. Use "
         "std::atomic or the __atomic built-ins.");
  report(unseen.struct_passers,
         "GCC does not report the copy of a struct that C code passes or returns by value, as with "
         "{}. Compile it with clang or, if no thread shares those structs, trust the function.");
  return fmt::to_string(fmt::join(sentences, " "));
}

}  // namespace poolproof::instrumented
