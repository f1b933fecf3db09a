#include "support/symbols.hpp"

#include <cxxabi.h>
#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <execinfo.h>
#include <link.h>

#include <array>
#include <cstdlib>
#include <memory>
#include <stdexcept>

// The linker puts these around the static variables.
extern "C" char __data_start, _end;

namespace poolproof::inline support {
namespace {

/// Addresses here are those in the file. The running program's are these plus load_bias().
class Executable {
 public:
  Executable() : module_(dwfl_report_elf(session_.get(), "", "/proc/self/exe", -1, 0, true)) {
    if (module_ == nullptr) throw std::runtime_error(dwfl_errmsg(-1));
    dwfl_report_end(session_.get(), nullptr, nullptr);
  }
  [[nodiscard]] Dwfl_Module* module() const { return module_; }

 private:
  static constexpr Dwfl_Callbacks callbacks{.find_debuginfo = dwfl_standard_find_debuginfo};

  std::unique_ptr<Dwfl, void (*)(Dwfl*)> session_{dwfl_begin(&callbacks), dwfl_end};
  Dwfl_Module* module_;
};

std::uintptr_t load_bias() { return _r_debug.r_map->l_addr; }

std::string demangled(const std::string& symbol) {
  const std::unique_ptr<char, void (*)(void*)> name(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
  return name && symbol.starts_with("_Z") ? name.get() : symbol;
}

std::vector<Variable> read_variables() {
  const Executable executable;
  std::vector<Variable> variables;
  bool has_locals = false;
  for (int index = dwfl_module_getsymtab(executable.module()); index-- > 0;) {
    GElf_Sym symbol{};
    GElf_Addr in_file = 0;
    const char* const name = dwfl_module_getsym_info(executable.module(), index, &symbol, &in_file,
                                                     nullptr, nullptr, nullptr);
    if (name == nullptr || symbol.st_size == 0 || GELF_ST_TYPE(symbol.st_info) == STT_TLS) continue;
    const auto* const address = reinterpret_cast<const char*>(in_file + load_bias());
    if (address < &__data_start || address + symbol.st_size > &_end) continue;
    has_locals = has_locals || GELF_ST_BIND(symbol.st_info) == STB_LOCAL;
    const std::string versioned = name;  // A shared library's has its version after an @.
    variables.push_back(
        {demangled(versioned.substr(0, versioned.find('@'))), address, symbol.st_size});
  }
  // In a stripped file libdw finds the few dynamic symbols, which must not pass for all.
  return has_locals ? variables : std::vector<Variable>();
}

Dwarf_Word number_in(Dwarf_Die& die, unsigned attribute) {
  Dwarf_Attribute found;
  Dwarf_Word number = 0;
  dwarf_formudata(dwarf_attr(&die, attribute, &found), &number);
  return number;
}

/// Goes through a whole unit, because dwarf_getscopes does not look inside namespaces and classes.
/// An outer call is met before an inner one, so each goes just after the line's own place.
void add_inlined_calls(Dwarf_Die parent, Dwarf_Files* files,
                       std::map<std::uintptr_t, std::vector<Place>>& places) {
  Dwarf_Die die;
  for (int end = dwarf_child(&parent, &die); end == 0; end = dwarf_siblingof(&die, &die)) {
    if (dwarf_tag(&die) == DW_TAG_inlined_subroutine) {
      const char* file = dwarf_filesrc(files, number_in(die, DW_AT_call_file), nullptr, nullptr);
      for (auto& [call, chain] : places) {
        if (file == nullptr || dwarf_haspc(&die, call) != 1) continue;
        chain.insert(chain.begin() + 1, {file, static_cast<int>(number_in(die, DW_AT_call_line))});
      }
    }
    add_inlined_calls(die, files, places);
  }
}

}  // namespace

std::vector<std::uintptr_t> calls_in_progress() {
  std::array<void*, 64> returns{};
  std::vector<std::uintptr_t> calls(backtrace(returns.data(), returns.size()));
  for (std::size_t i = 0; i < calls.size(); ++i) {
    calls[i] = reinterpret_cast<std::uintptr_t>(returns[i]) - 1 - load_bias();
  }
  return calls;
}

// Each unit is asked in turn, because clang writes no index of addresses.
std::map<std::uintptr_t, std::vector<Place>> places_of(const std::set<std::uintptr_t>& calls) {
  const Executable executable;
  std::map<std::uintptr_t, std::vector<Place>> places;
  Dwarf_Addr bias = 0;
  Dwarf_Die* unit = nullptr;
  while ((unit = dwfl_module_nextcu(executable.module(), unit, &bias)) != nullptr) {
    std::map<std::uintptr_t, std::vector<Place>> in_unit;
    for (const std::uintptr_t call : calls) {
      Dwarf_Line* line = dwarf_haspc(unit, call) == 1 ? dwarf_getsrc_die(unit, call) : nullptr;
      if (line == nullptr) continue;
      Place& place = in_unit[call].emplace_back(Place{dwarf_linesrc(line, nullptr, nullptr)});
      dwarf_lineno(line, &place.line);
    }
    Dwarf_Files* files = nullptr;
    if (in_unit.empty() || dwarf_getsrcfiles(unit, &files, nullptr) != 0) continue;
    add_inlined_calls(*unit, files, in_unit);
    places.merge(in_unit);
  }
  return places;
}

const std::vector<Variable>& static_variables() {
  static const std::vector<Variable> variables = read_variables();
  return variables;
}

}  // namespace poolproof::inline support
