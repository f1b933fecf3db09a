#include "support/symbols.hpp"

#include <cxxabi.h>
#include <elfutils/libdwfl.h>
#include <link.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <stdexcept>
#include <utility>

namespace poolproof::inline support {
namespace {

constexpr Dwfl_Callbacks libdw_callbacks{.find_debuginfo = dwfl_standard_find_debuginfo};

/// The symbols that a loaded file's relocations take from other files.
std::set<std::string_view> imports_of(const dl_phdr_info& file) {
  std::map<Elf64_Sxword, std::uintptr_t> table;
  for (const Elf64_Phdr& segment : std::span(file.dlpi_phdr, file.dlpi_phnum)) {
    if (segment.p_type != PT_DYNAMIC) continue;
    const auto* entry = reinterpret_cast<const Elf64_Dyn*>(file.dlpi_addr + segment.p_vaddr);
    for (; entry->d_tag != DT_NULL; ++entry) table[entry->d_tag] = entry->d_un.d_val;
  }
  const auto* const symbols = reinterpret_cast<const Elf64_Sym*>(table[DT_SYMTAB]);
  const auto* const names = reinterpret_cast<const char*>(table[DT_STRTAB]);
  std::set<std::string_view> imports;
  for (const auto& [start, bytes] : {std::pair(DT_RELA, DT_RELASZ), {DT_JMPREL, DT_PLTRELSZ}}) {
    const auto* const first = reinterpret_cast<const Elf64_Rela*>(table[start]);
    for (const Elf64_Rela& relocation : std::span(first, table[bytes] / sizeof *first)) {
      const Elf64_Sym& symbol = symbols[ELF64_R_SYM(relocation.r_info)];
      if (symbol.st_shndx == SHN_UNDEF && symbol.st_name != 0)
        imports.insert(names + symbol.st_name);
    }
  }
  return imports;
}

std::vector<Module> loaded_files() {
  std::vector<Module> files;
  const auto add = [](dl_phdr_info* file, std::size_t, void* list) {
    auto& found = *static_cast<std::vector<Module>*>(list);
    const auto* const pointer = static_cast<const char*>(__builtin_thread_pointer());
    const auto* const storage = static_cast<const char*>(file->dlpi_tls_data);
    found.push_back({.path = found.empty() ? "/proc/self/exe" : file->dlpi_name,
                     .bias = file->dlpi_addr,
                     .thread_storage = storage != nullptr ? storage - pointer : 0,
                     .imports = imports_of(*file)});
    return 0;
  };
  dl_iterate_phdr(add, &files);
  return files;
}

std::vector<Variable> read_variables() {
  const Image image;
  std::vector<Variable> variables;
  const std::vector<Symbol> symbols = image.modules().front().symbols();
  // The C runtime puts this before the first writable variable.
  const auto start = std::ranges::find(symbols, "__data_start", &Symbol::name);
  for (const Symbol& symbol : symbols) {
    if (start == symbols.end() || symbol.address < start->address || symbol.size == 0) continue;
    variables.push_back(
        {demangled(symbol.name), reinterpret_cast<const char*>(symbol.address), symbol.size});
  }
  return variables;
}

}  // namespace

std::vector<Symbol> Module::symbols() const {
  std::vector<Symbol> symbols;
  for (int index = dwfl_module_getsymtab(handle); index-- > 0;) {
    GElf_Sym symbol{};
    GElf_Addr address = 0;
    GElf_Word section = 0;
    const char* const name =
        dwfl_module_getsym_info(handle, index, &symbol, &address, &section, nullptr, nullptr);
    const unsigned type = GELF_ST_TYPE(symbol.st_info);
    const bool is_loaded = section != SHN_UNDEF && section < SHN_LORESERVE;
    if (name == nullptr || !is_loaded || type == STT_TLS || type == STT_SECTION) continue;
    const unsigned binding = GELF_ST_BIND(symbol.st_info);
    const std::string_view versioned = name;  // A shared library's has its version after an @.
    symbols.push_back({versioned.substr(0, versioned.find('@')), address, symbol.st_size,
                       type == STT_FUNC ? Symbol::Kind::function : Symbol::Kind::data,
                       binding == STB_LOCAL  ? Symbol::Binding::local
                       : binding == STB_WEAK ? Symbol::Binding::weak
                                             : Symbol::Binding::global});
  }
  // In a stripped file libdw finds the few dynamic symbols, which must not pass for all.
  if (std::ranges::count(symbols, Symbol::Binding::local, &Symbol::binding) == 0) return {};
  std::sort(symbols.data(), symbols.data() + symbols.size(),
            [](const Symbol& one, const Symbol& other) { return one.address < other.address; });
  return symbols;
}

Image::Image() : session_(dwfl_begin(&libdw_callbacks), dwfl_end) {
  for (Module& file : loaded_files()) {
    if (!modules_.empty() && !file.imports.contains("__tsan_init")) continue;
    const char* const path = file.path.c_str();
    file.handle = dwfl_report_elf(session_.get(), path, path, -1, file.bias, true);
    if (file.handle == nullptr) throw std::runtime_error(file.path + ": " + dwfl_errmsg(-1));
    modules_.push_back(std::move(file));
  }
  dwfl_report_end(session_.get(), nullptr, nullptr);
}

std::string demangled(std::string_view symbol) {
  const std::string mangled(symbol);
  const std::unique_ptr<char, void (*)(void*)> name(
      abi::__cxa_demangle(mangled.c_str(), nullptr, nullptr, nullptr), std::free);
  return name && symbol.starts_with("_Z") ? name.get() : mangled;
}

const std::vector<Variable>& static_variables() {
  static const std::vector<Variable> variables = read_variables();
  return variables;
}

}  // namespace poolproof::inline support
