/* poolproof::instrumented puts this in front of every source. */
#pragma once
#pragma GCC system_header

#define POOLPROOF_INSTRUMENTED 1

/* Strings and streams are compiled with the program, where their accesses are seen, and not taken
   from the standard library. */
#if defined __cplusplus && __has_include(<bits/c++config.h>)
#include <bits/c++config.h>
#undef _GLIBCXX_EXTERN_TEMPLATE
#define _GLIBCXX_EXTERN_TEMPLATE 0
#endif

/* GCC expands these in line, unseen, even under -fno-builtin. Another name makes each a call. */
#if defined __GNUC__ && !defined __clang__ && !defined __ASSEMBLER__
void* poolproof_memset(void*, int, __SIZE_TYPE__) __asm__("memset");
void* poolproof_memcpy(void*, const void*, __SIZE_TYPE__) __asm__("memcpy");
void* poolproof_memmove(void*, const void*, __SIZE_TYPE__) __asm__("memmove");
char* poolproof_strcpy(char*, const char*) __asm__("strcpy");
char* poolproof_strncpy(char*, const char*, __SIZE_TYPE__) __asm__("strncpy");
#define __builtin_memset(...) poolproof_memset(__VA_ARGS__)
#define __builtin_memcpy(...) poolproof_memcpy(__VA_ARGS__)
#define __builtin_memmove(...) poolproof_memmove(__VA_ARGS__)
#define __builtin_strcpy(...) poolproof_strcpy(__VA_ARGS__)
#define __builtin_strncpy(...) poolproof_strncpy(__VA_ARGS__)
#endif

/* Clang reports a weak exchange as a strong one, and takes the old value for its outcome. So the
   runtime is told before it, and asked after it. */
#if defined __clang__ && !defined __ASSEMBLER__
int poolproof_weakly(int weak) __asm__("poolproof_weakly");
__typeof__(__atomic_is_lock_free(1, 0)) poolproof_exchanged(int equal) __asm__(
    "poolproof_exchanged");
#define __atomic_compare_exchange(at, expected, value, weak, yes, no) \
  poolproof_exchanged(                                                \
      __atomic_compare_exchange(at, expected, value, poolproof_weakly(weak), yes, no))
#define __atomic_compare_exchange_n(at, expected, value, weak, yes, no) \
  poolproof_exchanged(                                                  \
      __atomic_compare_exchange_n(at, expected, value, poolproof_weakly(weak), yes, no))
#define __c11_atomic_compare_exchange_weak(at, expected, value, yes, no) \
  poolproof_exchanged(                                                   \
      __c11_atomic_compare_exchange_weak(at, expected, value, yes, (poolproof_weakly(1), no)))
#endif
