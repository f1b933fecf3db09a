/* poolproof::instrumented puts this in front of every source. It has strings and streams compiled
   with the program, where their accesses are seen, and not taken from the standard library. */
#pragma once

#if defined __cplusplus && __has_include(<bits/c++config.h>)
#include <bits/c++config.h>
#undef _GLIBCXX_EXTERN_TEMPLATE
#define _GLIBCXX_EXTERN_TEMPLATE 0 /* NOLINT(*-reserved-identifier, cert-dcl*, *-macro-*) */
#endif
