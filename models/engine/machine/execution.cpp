#include "engine/machine/execution.hpp"

#include <cerrno>
#include <string>
#include <utility>

namespace poolproof::checker::detail {

Execution::Execution(const Program& program, Findings& its_findings, MachineOptions its_options)
    : Context(Arena::fit(program).memory, program.native),
      findings(its_findings),
      options(its_options),
      nameless(program.nameless && program.native == nullptr),
      nameless_users(nameless && program.nameless_users),
      may_be_weak_(program.memory_model == MemoryModel::rc11) {
  if (native != nullptr) {
    accesses.emplace(*this, options.suspects != nullptr ? *options.suspects : own_suspects, ending,
                     narrating() && options.narrator->has_words());
  }
  // Until some order is weaker than seq_cst, RC11 allows just what sequential consistency does.
  if (may_be_weak_ && findings.weaker_orders) {
    rc11 = new Rc11(memory, findings, native);  // NOLINT(*-owning-memory)
    races.reset(rc11);
  } else if (options.races == MachineOptions::Races::in_the_key || native != nullptr) {
    races = std::make_unique<Knowledge>(memory);
  } else {
    races = std::make_unique<VectorClocks>();
  }
}

void Execution::inspect_threads() {
  if (absent != 0) hit_limit(absent_thread);
  merger.inspect_threads();
}

// If there has been a choice, then states that a search took for one could give different answers
// here. That is so even if all other threads have numbers: a shape leaves spent slots out.
int Execution::reveal(int thread) {
  if (!nameless || side == Side::checker || includes(world.numbered, thread)) return thread;
  world.numbered |= only(thread);
  const bool is_certain = schedule.choices().empty();
  if (!is_certain) findings.needs_names = true;
  return thread;
}

void Execution::report(const Operation& operation, const Cell* cell) {
  if (narrating()) narrate(operation);
  if (cell == nullptr || cell->tag != Cell::alive || cell->watcher == 0) return;
  const World::Watcher watcher = world.watchers[cell->watcher - 1];
  runner.call_back(operation.thread, Side::program, [&] { watcher(operation); });
}

// An Observer finds the operation's thread current, though thread 0 may have fired its time-out.
void Execution::narrate(const Operation& operation) {
  const int caller = std::exchange(current, operation.thread);
  const int programs_errno = errno;
  try {
    options.narrator->tell(operation, world.phase);
    errno = programs_errno;
    current = caller;
    return;
  } catch (...) {
    ending.keep(std::current_exception());
  }
  ending.finish();  // Outside the handler, which would otherwise never be left.
}

void Execution::note_destroyed(const Cell& cell) {
  if (absent != 0) destroyed.push_back(&cell);
  if (narrating()) options.narrator->forget(&cell);
}

void Execution::fail(std::string_view property, std::string_view message) {
  ending.record(property, message);
  ending.finish();
}

void Execution::hit_limit(std::string_view limit) {
  ending.note_limit(limit);
  ending.finish();
}

void Execution::refuse(std::string_view message) {
  ending.keep(std::make_exception_ptr(BadProgram(std::string(message))));
  ending.finish();
}

}  // namespace poolproof::checker::detail
