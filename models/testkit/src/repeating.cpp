#include "repeating.hpp"

#include <cxxabi.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <string>
#include <tuple>

#include "symbols.hpp"

// The linker and the C library define these.
extern "C" char __data_start, _end;
extern "C" void* __libc_stack_end;

namespace poolproof::check::detail {
namespace {

constexpr std::uint64_t runs_to_repeat = 4;

/// Another thread's stack also holds its thread-local variables, which the checker writes.
std::span<const char> main_stack_above(const void* frame) {
  if (gettid() != getpid()) return {};
  return {static_cast<const char*>(frame), static_cast<const char*>(__libc_stack_end)};
}

std::string readable(const std::string& symbol) {
  const std::unique_ptr<char, void (*)(void*)> name(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
  return name && symbol.starts_with("_Z") ? name.get() : symbol;
}

bool is_users_variable(std::string_view name) {
  constexpr std::string_view guard = "guard variable for ";
  if (name.starts_with(guard)) name.remove_prefix(guard.size());
  constexpr std::array owners{
      "poolproof::checker::", "poolproof::check::detail::", "rl::", "testing::", "std::", "__"};
  return !name.empty() &&
         std::ranges::none_of(owners, [&](const char* owner) { return name.starts_with(owner); });
}

}  // namespace

void require_repetition(const checker::Program& program, const checker::Limits& limits) {
  using Step = std::tuple<checker::Action, int, const void*, std::uint64_t, std::uint64_t>;
  std::vector<Step> steps;
  const auto listen = [&](const checker::Operation& step) {
    if (step.action == checker::Action::remark) return;
    steps.emplace_back(step.action, step.thread, step.object, step.before, step.after);
  };
  const auto repeat = [&](const checker::Choices& choices) {
    const std::vector<Step> first = std::exchange(steps, {});
    checker::follow(program, choices, listen);
    const auto [one, other] = std::ranges::mismatch(first, steps);
    if (one != first.end() && other != steps.end()) {
      throw checker::Diverged(
          fmt::format("two runs of it differ at step {}", one - first.begin() + 1));
    }
    steps.clear();
  };
  checker::sample(program, {.runs = runs_to_repeat,
                            .stop_at_first = true,
                            .on_execution = repeat,
                            .limits = limits,
                            .on_operation = listen});
}

OuterMemory::OuterMemory(const void* frame)
    : stack_(main_stack_above(frame)),
      statics_(&__data_start, &_end),
      stack_before_(stack_.begin(), stack_.end()),
      statics_before_(statics_.begin(), statics_.end()) {}

void OuterMemory::require_unchanged() const {
  if (!std::ranges::equal(stack_, stack_before_)) {
    throw checker::BadProgram("The body writes to a local variable from outside it.");
  }
  for (std::size_t offset = 0; offset < statics_.size(); ++offset) {
    if (statics_[offset] == statics_before_[offset]) continue;
    const std::string name = readable(variable_at(&statics_[offset]));
    if (!is_users_variable(name)) continue;
    throw checker::BadProgram(fmt::format("The body writes to the static variable `{}`.", name));
  }
}

}  // namespace poolproof::check::detail
