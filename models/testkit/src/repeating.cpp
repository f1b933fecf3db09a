#include "repeating.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <string>
#include <tuple>
#include <utility>

#include "symbols.hpp"

extern "C" void* __libc_stack_end;

namespace poolproof::check::detail {
namespace {

constexpr std::uint64_t runs_to_repeat = 4;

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

OuterMemory::OuterMemory(const void* frame) {
  // Another thread's stack also holds its thread-local variables, which the checker writes.
  if (gettid() == getpid()) {
    copies_.push_back(
        {"a local variable from outside it",
         {static_cast<const char*>(frame), static_cast<const char*>(__libc_stack_end)}});
  }
  for (const auto& [name, address, size] : static_variables()) {
    if (!is_users_variable(name)) continue;
    copies_.push_back({fmt::format("the static variable `{}`", name), {address, size}});
  }
}

void OuterMemory::require_unchanged() const {
  for (const Copy& copy : copies_) {
    if (copy.now != copy.before) throw checker::BadProgram("The body writes to " + copy.what + '.');
  }
}

}  // namespace poolproof::check::detail
