#include "frontends/instrumented/modules.hpp"

#include <algorithm>

#include "frontends/instrumented/runtime.hpp"

namespace poolproof::instrumented {
namespace {

constexpr std::uint64_t page_bytes = 4096;

// The dynamic linker has added the bias to the entries that are addresses of tables.
void list_imports(Loaded& module, Elf64_Sxword table, Elf64_Sxword size) {
  const auto* const symbols = pointer_of<const Elf64_Sym>(module.entry(DT_SYMTAB));
  const auto* const names = pointer_of<const char>(module.entry(DT_STRTAB));
  const std::span relocations(pointer_of<const Elf64_Rela>(module.entry(table)),
                              module.entry(size) / sizeof(Elf64_Rela));
  for (const Elf64_Rela& relocation : relocations) {
    const auto type = ELF64_R_TYPE(relocation.r_info);
    if (type != R_X86_64_JUMP_SLOT && type != R_X86_64_GLOB_DAT && type != R_X86_64_64) continue;
    const Elf64_Sym& symbol = symbols[ELF64_R_SYM(relocation.r_info)];
    // A symbol has no type if the module was linked without the library that defines it.
    const bool is_called = type == R_X86_64_JUMP_SLOT || ELF64_ST_TYPE(symbol.st_info) == STT_FUNC;
    if (!is_called || relocation.r_addend != 0) continue;
    module.imports.push_back({names + symbol.st_name,
                              pointer_of<std::uint64_t>(module.bias + relocation.r_offset),
                              type == R_X86_64_JUMP_SLOT});
  }
}

Loaded::Kind kind_of(const Loaded& module) {
  using enum Loaded::Kind;
  const auto is = [&](std::string_view stem) { return module.name.starts_with(stem); };
  if (module.has(word_of(&process))) return pure;
  if (module.name.empty() || module.imports_any("__tsan_init")) return program;
  if (is("libstdc++.so")) return standard_library;
  if (is("libc.so") || is("ld-linux") || is("linux-vdso")) return c_library;
  return is("libm.so") || is("libgcc_s.so") ? pure : foreign;
}

Loaded describe(const dl_phdr_info& info) {
  const std::string_view path = info.dlpi_name;
  Loaded module{.name = path.substr(path.rfind('/') + 1), .bias = info.dlpi_addr};
  std::uint64_t lowest = UINT64_MAX;
  std::uint64_t highest = 0;
  std::uint64_t writable = UINT64_MAX;
  for (const Elf64_Phdr& header : std::span(info.dlpi_phdr, info.dlpi_phnum)) {
    const std::uint64_t start = module.bias + header.p_vaddr;
    const std::uint64_t end = start + header.p_memsz;
    if (header.p_type == PT_DYNAMIC) module.dynamic = pointer_of<const Elf64_Dyn>(start);
    if (header.p_type == PT_GNU_RELRO)
      module.relocated = pages_around(start, end - end % page_bytes);
    if (header.p_type != PT_LOAD) continue;
    lowest = std::min(lowest, start);
    highest = std::max(highest, end);
    if ((header.p_flags & PF_W) != 0) writable = std::min(writable, start);
  }
  module.extent = pages_around(lowest, highest);
  const std::uint64_t fixed_end = word_of(module.relocated.data()) + module.relocated.size();
  if (writable < highest) module.variables = pages_around(std::max(writable, fixed_end), highest);
  if (!module.variables.empty()) {
    list_imports(module, DT_RELA, DT_RELASZ);
    list_imports(module, DT_JMPREL, DT_PLTRELSZ);
  }
  module.kind = kind_of(module);
  return module;
}

}  // namespace

bool Loaded::has(std::uint64_t address) const {
  return address - word_of(extent.data()) < extent.size();
}

bool Loaded::imports_any(std::string_view prefix) const {
  return std::ranges::any_of(imports,
                             [&](const Import& each) { return each.name.starts_with(prefix); });
}

std::uint64_t Loaded::entry(Elf64_Sxword tag) const {
  for (const Elf64_Dyn* each = dynamic; each != nullptr && each->d_tag != DT_NULL; ++each) {
    if (each->d_tag == tag) return each->d_un.d_val;  // NOLINT(*-union-access)
  }
  return 0;
}

const std::vector<Loaded>& loaded_modules() {
  static const std::vector<Loaded> modules = [] {
    std::vector<Loaded> all;
    const auto add = [](dl_phdr_info* info, std::size_t, void* list) {
      static_cast<std::vector<Loaded>*>(list)->push_back(describe(*info));
      return 0;
    };
    dl_iterate_phdr(add, &all);
    return all;
  }();
  return modules;
}

std::span<std::byte> pages_around(std::uint64_t start, std::uint64_t end) {
  const std::uint64_t first = start / page_bytes * page_bytes;
  const std::uint64_t last = (end + page_bytes - 1) / page_bytes * page_bytes;
  return {pointer_of<std::byte>(first), std::max(first, last) - first};
}

}  // namespace poolproof::instrumented
