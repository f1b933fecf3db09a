// Which of the caller's bytes the families of printf and scanf use, as a format tells.
#pragma once

#include <cstdarg>

namespace poolproof::instrumented {

void note_printing(const char* format, va_list given);

/// `assigned` is what the real function has returned.
void note_scanning(const char* format, va_list given, int assigned);

}  // namespace poolproof::instrumented
