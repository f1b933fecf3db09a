// Standard output and error. Nothing is written: what a program prints goes into its trace. No
// other stream can be opened, so any that is read is standard input.
#include <unistd.h>

#include <array>
#include <cstdarg>
#include <cstdio>
#include <cstring>
#include <string_view>

#include <poolproof/checker/detail/remarks.hpp>

#include "frontends/instrumented/calls/formats.hpp"
#include "frontends/instrumented/calls/table.hpp"

// NOLINTBEGIN(*-vararg, cert-dcl50-cpp, *-array-to-pointer-decay, clang-analyzer-valist.*)
namespace poolproof::instrumented {
namespace {

using Printed = std::array<char, 256>;

void show(std::string_view text) {
  if (text.ends_with('\n')) text.remove_suffix(1);
  if (text.empty()) return;
  Printed line{};
  const int size =
      std::snprintf(line.data(), line.size(), "prints \"%.*s\"",
                    static_cast<int>(std::min<std::size_t>(text.size(), 200)), text.data());
  checker::detail::note({line.data(), static_cast<std::size_t>(size)}, {});
}

std::size_t put(const char* text, std::size_t size, const FILE* stream) {
  if (stream != stdout && stream != stderr) refuse("a write to a file");
  note(text, size, Touch::read);
  show({text, size});
  return size;
}

int put_text(const char* text, const FILE* stream) {
  return static_cast<int>(put(text, std::strlen(text), stream));
}

int put_character(int character, const FILE* stream) {
  const char text = static_cast<char>(character);
  put(&text, 1, stream);
  return static_cast<unsigned char>(character);
}

int format_into(char* buffer, std::size_t size, const char* format, va_list arguments) {
  note_printing(format, arguments);
  const int length =
      std::vsnprintf(buffer, std::min<std::size_t>(size, INT32_MAX), format, arguments);
  note(buffer, std::min<std::size_t>(length + 1, size), Touch::write);
  return length;
}

int format_to(const FILE* stream, const char* format, va_list arguments) {
  Printed text{};
  const int length = format_into(text.data(), text.size(), format, arguments);
  put_text(text.data(), stream);
  return length;
}

/// The form of a function that takes its last arguments as `...`, and not as a va_list.
template <auto function, class... Leading>
int variadic(Leading... leading, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int length = function(leading..., format, arguments);
  va_end(arguments);
  return length;
}

int format_out(const char* format, va_list arguments) {
  return format_to(stdout, format, arguments);
}

int format_freely(char* buffer, const char* format, va_list arguments) {
  return format_into(buffer, INT32_MAX, format, arguments);
}

int format_fortified(char* buffer, int /*level*/, std::size_t size, const char* format,
                     va_list arguments) {
  return format_into(buffer, size, format, arguments);
}

int scan_text(const char* text, const char* format, va_list given) {
  note(text, std::strlen(text) + 1, Touch::read);
  va_list arguments;
  va_copy(arguments, given);
  const int assigned = std::vsscanf(text, format, arguments);
  va_end(arguments);
  note_scanning(format, given, assigned);
  return assigned;
}

[[noreturn]] void refuse_input() {
  refuse("a read of standard input, which no schedule can supply");
}

}  // namespace

void add_printing_calls(Table& table) {
  table.add("vsnprintf", format_into);
  table.add("snprintf", variadic<format_into, char*, std::size_t>);
  table.add("vsprintf", format_freely);
  table.add("sprintf", variadic<format_freely, char*>);
  table.add("__sprintf_chk", variadic<format_fortified, char*, int, std::size_t>);
  table.add("vfprintf", format_to);
  table.add("fprintf", variadic<format_to, const FILE*>);
  table.add("vprintf", format_out);
  table.add("printf", variadic<format_out>);

  table.add("fputs fputs_unlocked", put_text);
  table.add("puts perror",
            [](const char* text) { return put_text(text != nullptr ? text : "", stdout); });
  table.add("putc fputc putc_unlocked fputc_unlocked", put_character);
  table.add("putchar", [](int character) { return put_character(character, stdout); });
  table.add("fwrite fwrite_unlocked",
            [](const char* text, std::size_t size, std::size_t count, FILE* stream) {
              put(text, size * count, stream);
              return count;
            });
  table.add("write", [](int descriptor, const char* text, std::size_t size) {
    if (descriptor != STDOUT_FILENO && descriptor != STDERR_FILENO)
      refuse("a call of `write` on a file");
    return put(text, size, stdout);
  });
  table.add_idle("fflush setbuf setvbuf setlinebuf ferror");
  table.add("_ZNSt8ios_base15sync_with_stdioEb", [](bool stays_in_step) {
    if (stays_in_step) return true;
    add_caveat(
        "After sync_with_stdio(false), threads may not share std::cout. That was not checked.");
    return true;
  });
  table.add_harmless("fileno");

  table.add("vsscanf __isoc99_vsscanf __isoc23_vsscanf", scan_text);
  table.add("sscanf __isoc99_sscanf __isoc23_sscanf", variadic<scan_text, const char*>);
  table.add(
      "getchar getc fgetc fgets fread getline scanf fscanf __isoc99_scanf __isoc99_fscanf "
      "__isoc23_scanf __isoc23_fscanf",
      refuse_input);
  table.add("read", [](int descriptor) {
    descriptor == STDIN_FILENO ? refuse_input() : refuse("a call of `read` on a file");
  });
}

}  // namespace poolproof::instrumented
// NOLINTEND(*-vararg, cert-dcl50-cpp, *-array-to-pointer-decay, clang-analyzer-valist.*)
