// The files that hold the user's code in this process, and their symbols, as libdw reads them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

struct Dwfl;
struct Dwfl_Module;

namespace poolproof::inline support {

struct Symbol {
  enum class Kind : std::uint8_t { function, data };
  enum class Binding : std::uint8_t { local, global, weak };

  std::string_view name;  ///< Mangled, with no version.
  std::uintptr_t address = 0;
  std::size_t size = 0;
  Kind kind = Kind::data;
  Binding binding = Binding::local;
};

/// One loaded file. Every address is the running program's.
struct Module {
  std::string path;
  Dwfl_Module* handle = nullptr;
  std::uintptr_t bias = 0;            ///< What the loader added to the file's addresses.
  std::ptrdiff_t thread_storage = 0;  ///< Where its thread_locals lie, from a thread's pointer.
  std::set<std::string_view> imports;

  /// What it defines, by address. A stripped file has none.
  [[nodiscard]] std::vector<Symbol> symbols() const;
};

/// The executable, and then each shared library that was compiled with -fsanitize=thread.
class Image {
 public:
  Image();

  [[nodiscard]] std::span<const Module> modules() const { return modules_; }

 private:
  std::unique_ptr<Dwfl, void (*)(Dwfl*)> session_;
  std::vector<Module> modules_;
};

std::string demangled(std::string_view symbol);

struct Variable {
  std::string name;
  const char* address = nullptr;
  std::size_t size = 0;
};

/// The executable's writable static variables, read at the first call. A stripped one has none.
const std::vector<Variable>& static_variables();

}  // namespace poolproof::inline support
