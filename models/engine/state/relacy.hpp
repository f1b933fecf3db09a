// The parts of Relacy that the checker is built from: its fibers and its race detector. Relacy's
// headers define macros and a global operator new, so only relacy.cpp includes them.
#pragma once

#include <array>
#include <csetjmp>
#include <cstddef>
#include <span>

namespace poolproof::checker::relacy {

inline constexpr int max_threads = 32;

/// The fiber that called the checker. The program's threads are fibers 0 to max_threads - 1.
inline constexpr int controller = max_threads;

using Registers = std::array<std::byte, sizeof(__jmp_buf)>;

/// Makes a fiber that will call `entry` on `stack` when it is first switched to.
void create_fiber(int fiber, std::span<std::byte> stack, void (*entry)(void*));
void switch_fiber(int from, int to);

/// Where a suspended fiber will go on. Restoring these and its stack takes it back in time.
Registers& registers_of(int fiber);

/// Room for Relacy's sync_var and var_data_impl. Their bytes may be saved and restored in place.
struct SyncVar {
  alignas(std::size_t) std::array<std::byte, max_threads * sizeof(std::size_t)> bytes;
};
struct Variable {
  alignas(std::size_t) std::array<std::byte, (2 * max_threads + 1) * sizeof(std::size_t)> bytes;
};

void reset_clocks();
void reset(SyncVar& sync);
void reset(Variable& variable);
std::span<std::byte> clock_of(int thread);

void acquire(int thread, SyncVar& sync);
void release(int thread, SyncVar& sync);
void merge(SyncVar& into, SyncVar& from);

/// These return false if the access races with an earlier one.
bool load(int thread, Variable& variable);
bool store(int thread, Variable& variable);

}  // namespace poolproof::checker::relacy
