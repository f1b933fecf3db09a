// The C library's functions on the caller's memory. Each says which bytes it uses, and is otherwise
// the real one.
#include <cerrno>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <cwchar>
#include <string>
#include <utility>

#include "frontends/instrumented/calls/table.hpp"

namespace poolproof::instrumented {
namespace {

template <class Char>
std::size_t read_text(const Char* text, std::size_t most = SIZE_MAX) {
  std::size_t length = 0;
  while (length < most && text[length] != 0) ++length;
  note(text, std::min(length + 1, most) * sizeof(Char), Touch::read);
  return length;
}

template <class T>
void note_argument([[maybe_unused]] T argument) {
  if constexpr (std::is_same_v<T, const char*>) {
    if (argument != nullptr) read_text(argument);
  } else if constexpr (std::is_pointer_v<T>) {
    const Touch touch = std::is_const_v<std::remove_pointer_t<T>> ? Touch::read : Touch::write;
    if (argument != nullptr) note(static_cast<const void*>(argument), sizeof *argument, touch);
  }
}

/// For a function that reads each text that it is given, and one object through any other pointer,
/// which it writes unless that is const.
template <auto real>
constexpr auto plainly = []<class Result, class... Arguments>(Result (*)(Arguments...)) {
  return +[](Arguments... arguments) {
    (note_argument(arguments), ...);
    return real(arguments...);
  };
}(real);

template <class Unit = char>
void* move_units(void* to, const void* from, std::size_t count) {
  note(from, count * sizeof(Unit), Touch::read);
  note(to, count * sizeof(Unit), Touch::write);
  return std::memmove(to, from, count * sizeof(Unit));
}

template <class Unit>
void* fill_units(Unit* to, int value, std::size_t count) {
  note(to, count * sizeof(Unit), Touch::write);
  std::fill_n(to, count, static_cast<Unit>(value));
  return to;
}

template <class Unit>
int compare_units(const Unit* one, const Unit* other, std::size_t count) {
  note(one, count * sizeof(Unit), Touch::read);
  note(other, count * sizeof(Unit), Touch::read);
  return std::char_traits<Unit>::compare(one, other, count);
}

template <class Unit>
const Unit* find_unit(const Unit* start, int value, std::size_t count) {
  const Unit* const found = std::char_traits<Unit>::find(start, count, static_cast<Unit>(value));
  note(start, (found != nullptr ? found - start + 1 : count) * sizeof(Unit), Touch::read);
  return found;
}

template <int (*compare)(const char*, const char*, std::size_t)>
int compare_texts(const char* one, const char* other, std::size_t most) {
  read_text(one, most);
  read_text(other, most);
  return compare(one, other, most);
}

/// Returns where the text now ends.
char* copy_text(char* to, const char* from, std::size_t most = SIZE_MAX) {
  const std::size_t length = read_text(from, most);
  move_units(to, from, length);
  written(to[length]) = '\0';
  return to + length;
}

char* next_token(char* text, const char* separators, char** rest) {
  char* const start = text != nullptr ? text : *rest;
  if (start != nullptr) note(start, std::strlen(start), Touch::write);
  read_text(separators);
  return strtok_r(text, separators, rest);
}

// Local time is UTC, so that a result is the same everywhere.
tm* break_down(const time_t* time) { return gmtime_r(&read(*time), &written(process.broken_down)); }

char* spell_date(const tm* time, char* date) {
  note(date, process.date.size(), Touch::write);
  return asctime_r(&read(*time), date);
}

char* spell_time(const time_t* time, char* date) {
  tm parts{};
  return spell_date(gmtime_r(&read(*time), &parts), date);
}

void add_date_calls(Table& table) {
  table.add("gmtime localtime", break_down);
  table.add("asctime_r", spell_date);
  table.add("ctime_r", spell_time);
  table.add("asctime", [](const tm* time) { return spell_date(time, process.date.data()); });
  table.add("ctime", [](const time_t* time) { return spell_time(time, process.date.data()); });
}

template <class T>
using Finder = const char* (*)(const char*, T);

void add_memory_calls(Table& table) {
  table.add("memcpy memmove __memcpy_chk __memmove_chk", move_units<>);
  table.add("wmemcpy wmemmove __wmemcpy_chk", move_units<wchar_t>);
  table.add("mempcpy", [](char* to, const void* from, std::size_t count) {
    return static_cast<char*>(move_units(to, from, count)) + count;
  });
  table.add("memset __memset_chk", fill_units<char>);
  table.add("wmemset __wmemset_chk", fill_units<wchar_t>);
  table.add("bzero explicit_bzero", [](char* to, std::size_t count) { fill_units(to, 0, count); });
  table.add("memcmp bcmp", compare_units<char>);
  table.add("wmemcmp", compare_units<wchar_t>);
  table.add("memchr", find_unit<char>);
  table.add("wmemchr", find_unit<wchar_t>);
}

void add_text_calls(Table& table) {
  table.add("strlen", [](const char* text) { return read_text(text); });
  table.add("wcslen", [](const wchar_t* text) { return read_text(text); });
  table.add("strnlen", read_text<char>);
  table.add("strcmp strcoll", plainly<std::strcmp>);
  table.add("strcasecmp", plainly<strcasecmp>);
  table.add("strncmp", compare_texts<std::strncmp>);
  table.add("strncasecmp", compare_texts<strncasecmp>);
  table.add("strchr", plainly<Finder<int>(std::strchr)>);
  table.add("strrchr", plainly<Finder<int>(std::strrchr)>);
  table.add("strstr", plainly<Finder<const char*>(std::strstr)>);
  table.add("strpbrk", plainly<Finder<const char*>(std::strpbrk)>);
  table.add("strspn", plainly<std::strspn>);
  table.add("strcspn", plainly<std::strcspn>);
  table.add("stpcpy", [](char* to, const char* from) { return copy_text(to, from); });
  table.add("strcpy",
            [](char* to, const char* from) { return copy_text(to, from) - std::strlen(from); });
  table.add("strncpy", [](char* to, const char* from, std::size_t count) {
    fill_units(to, 0, count);
    return move_units(to, from, read_text(from, count));
  });
  table.add("strcat", [](char* to, const char* from) {
    copy_text(to + read_text(to), from);
    return to;
  });
  table.add("strncat", [](char* to, const char* from, std::size_t most) {
    copy_text(to + read_text(to), from, most);
    return to;
  });
  table.add("strtok_r", next_token);
  table.add("strtok", [](char* text, const char* separators) {
    return next_token(text, separators, &written(process.token));
  });
}

/// All that answer through a pointer. The rest of libm needs no model.
void add_mathematics(Table& table) {
  table.add("frexp", plainly<static_cast<double (*)(double, int*)>(frexp)>);
  table.add("frexpf", plainly<frexpf>);
  table.add("frexpl", plainly<frexpl>);
  table.add("modf", plainly<static_cast<double (*)(double, double*)>(modf)>);
  table.add("modff", plainly<modff>);
  table.add("modfl", plainly<modfl>);
  table.add("remquo", plainly<static_cast<double (*)(double, double, int*)>(remquo)>);
  table.add("remquof", plainly<remquof>);
  table.add("remquol", plainly<remquol>);
  table.add("sincos", plainly<sincos>);
  table.add("sincosf", plainly<sincosf>);
  table.add("sincosl", plainly<sincosl>);
  table.add("lgamma_r", plainly<lgamma_r>);
  table.add("lgammaf_r", plainly<lgammaf_r>);
  table.add("lgammal_r", plainly<lgammal_r>);
}

}  // namespace

void add_string_calls(Table& table) {
  add_date_calls(table);
  add_memory_calls(table);
  add_text_calls(table);
  table.add("atoi", plainly<std::atoi>);
  table.add("atol atoll", plainly<std::atol>);
  table.add("atof", plainly<std::atof>);
  table.add("strtol strtoll __isoc23_strtol __isoc23_strtoll", plainly<std::strtol>);
  table.add("strtoul strtoull __isoc23_strtoul __isoc23_strtoull", plainly<std::strtoul>);
  table.add("strtof", plainly<std::strtof>);
  table.add("strtod", plainly<std::strtod>);
  table.add("strtold", plainly<std::strtold>);
  table.add("rand_r", plainly<rand_r>);
  add_mathematics(table);
  table.add("strerror_r", [](int error, char* to, std::size_t size) {
    note(to, size, Touch::write);
    return strerror_r(error, to, size);
  });
  table.add("__xpg_strerror_r", [](int error, char* to, std::size_t size) {
    note(to, size, Touch::write);
    return std::cmp_less(std::snprintf(to, size, "%s", strerror(error)), size) ? 0 : ERANGE;
  });
  table.add("gmtime_r localtime_r", plainly<gmtime_r>);
  table.add("mktime timegm", plainly<timegm>);
  table.add("strftime", [](char* to, std::size_t size, const char* format, const tm* time) {
    note(to, size, Touch::write);
    read_text(format);
    return std::strftime(to, size, format, &read(*time));
  });
  // The real one would take its scratch space from the real heap.
  table.add("qsort", [](char* items, std::size_t count, std::size_t size,
                        int (*compare)(const void*, const void*)) {
    note(items, count * size, Touch::write);
    for (char* next = items + size; next < items + count * size; next += size) {
      char* place = next;
      while (place > items && compare(place - size, next) > 0) place -= size;
      std::rotate(place, next, next + size);
    }
  });

  table.add_harmless(
      "bsearch strerror gettext dgettext __ctype_b_loc "
      "__ctype_tolower_loc __ctype_toupper_loc __ctype_get_mb_cur_max isalnum isalpha isblank "
      "iscntrl isdigit isgraph islower isprint ispunct isspace isupper isxdigit tolower toupper "
      "btowc wctob nl_langinfo uselocale __uselocale __nl_langinfo_l __strtod_l __strtof_l "
      "strtold_l __strcoll_l __strxfrm_l __strftime_l __iswctype_l __wctype_l __towlower_l "
      "__towupper_l ldexp isnan isinf");
}

}  // namespace poolproof::instrumented
