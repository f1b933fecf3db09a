// Functions of libstdc++.so that do no more to a program's memory than read or write what some of
// their arguments point to. They are called as x86-64 passes arguments, whatever their types.
#include <dlfcn.h>

#include <ctime>
#include <ios>
#include <locale>
#include <stdexcept>
#include <thread>

#include "frontends/instrumented/calls/table.hpp"

namespace poolproof::instrumented {
namespace {

struct Pointee {
  std::size_t argument;  ///< Among those that are no floating-point numbers. `this` counts.
  std::size_t size;
  Touch touch;
};

constexpr Pointee reads_at(std::size_t argument, std::size_t size) {
  return {argument, size, Touch::read};
}
constexpr Pointee writes_at(std::size_t argument, std::size_t size) {
  return {argument, size, Touch::write};
}

struct Returned {
  const void* first;
  const void* second;
};

using Argument = const void*;
using AnyFunction = Returned (*)(Argument, Argument, Argument, Argument, Argument, double);

/// `Unique` gives each call of this a `real` of its own.
template <Pointee... pointees, class Unique>
void add_using(Table& table, const char* name, Unique /*unused*/) {
  static AnyFunction real = nullptr;
  real = pointer_of<std::remove_pointer_t<AnyFunction>>(word_of(dlsym(RTLD_DEFAULT, name)));
  table.add(name, [](Argument a, Argument b, Argument c, Argument d, Argument e, double number) {
    const std::array arguments{a, b, c, d, e};
    (note(arguments[pointees.argument], pointees.size, pointees.touch), ...);
    return real(a, b, c, d, e, number);
  });
}

// How much of a range these use is not known beforehand, so its first byte stands for it.
void add_number_calls(Table& table) {
  add_using<writes_at(1, 4)>(
      table, "_ZSt14__convert_to_vIfEvPKcRT_RSt12_Ios_IostateRKP15__locale_struct", [] {});
  add_using<writes_at(1, 8)>(
      table, "_ZSt14__convert_to_vIdEvPKcRT_RSt12_Ios_IostateRKP15__locale_struct", [] {});
  add_using<writes_at(1, 10)>(
      table, "_ZSt14__convert_to_vIeEvPKcRT_RSt12_Ios_IostateRKP15__locale_struct", [] {});
  add_using<reads_at(0, 1), writes_at(2, 4)>(table, "_ZSt10from_charsPKcS0_RfSt12chars_format",
                                             [] {});
  add_using<reads_at(0, 1), writes_at(2, 8)>(table, "_ZSt10from_charsPKcS0_RdSt12chars_format",
                                             [] {});
  add_using<reads_at(0, 1), writes_at(2, 10)>(table, "_ZSt10from_charsPKcS0_ReSt12chars_format",
                                              [] {});
  add_using<writes_at(0, 1)>(table, "_ZSt8to_charsPcS_f", [] {});
  add_using<writes_at(0, 1)>(table, "_ZSt8to_charsPcS_fSt12chars_format", [] {});
  add_using<writes_at(0, 1)>(table, "_ZSt8to_charsPcS_fSt12chars_formati", [] {});
  add_using<writes_at(0, 1)>(table, "_ZSt8to_charsPcS_d", [] {});
  add_using<writes_at(0, 1)>(table, "_ZSt8to_charsPcS_dSt12chars_format", [] {});
  add_using<writes_at(0, 1)>(table, "_ZSt8to_charsPcS_dSt12chars_formati", [] {});
}

void add_error_calls(Table& table) {
  constexpr std::size_t size = sizeof(std::runtime_error);
  add_using<writes_at(0, size), reads_at(1, size)>(table, "_ZNSt13runtime_erroraSERKS_", [] {});
  add_using<writes_at(0, size), writes_at(1, size)>(table, "_ZNSt13runtime_erroraSEOS_", [] {});
  add_using<writes_at(0, size), reads_at(1, size)>(table, "_ZNSt11logic_erroraSERKS_", [] {});
  add_using<writes_at(0, size), writes_at(1, size)>(table, "_ZNSt11logic_erroraSEOS_", [] {});
  add_using<reads_at(0, size)>(table, "_ZNKSt13runtime_error4whatEv", [] {});
  add_using<reads_at(0, size)>(table, "_ZNKSt11logic_error4whatEv", [] {});
}

}  // namespace

void add_calls_by_arguments(Table& table) {
  add_number_calls(table);
  add_error_calls(table);
  add_using<writes_at(0, sizeof(std::thread))>(table, "_ZNSt6thread4joinEv", [] {});
  add_using<writes_at(0, sizeof(std::thread))>(table, "_ZNSt6thread6detachEv", [] {});
  add_using<reads_at(0, sizeof(void*))>(table, "__dynamic_cast", [] {});

  constexpr std::size_t locale = sizeof(std::locale);
  add_using<writes_at(0, locale), reads_at(1, locale)>(table, "_ZNSt6localeaSERKS_", [] {});
  add_using<reads_at(1, locale)>(table, "_ZNSt6localeC1ERKS_", [] {});
  // The first argument is where the old locale is returned.
  add_using<writes_at(1, sizeof(std::ios_base))>(table, "_ZNSt8ios_base5imbueERKSt6locale", [] {});
  add_using<reads_at(4, sizeof(tm))>(table, "_ZNKSt11__timepunctIcE6_M_putEPcmPKcPK2tm", [] {});
}

}  // namespace poolproof::instrumented
