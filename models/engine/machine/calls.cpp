// The calls of the checked types, and of model.hpp.
#include <poolproof/checker/detail/calls.hpp>

#include <functional>
#include <stdexcept>
#include <string>
#include <utility>

#include <poolproof/checker/model.hpp>

#include "engine/machine/gates.hpp"
#include "engine/semantics/data.hpp"
#include "engine/semantics/thread.hpp"
#include "engine/semantics/time.hpp"

namespace poolproof::checker {
namespace detail {
namespace {

/// For the program or an Observer.
Execution& active() {
  if (Session::active() == nullptr) {
    throw std::logic_error("the checker's types work only inside explore, sample or replay");
  }
  return *Session::active();
}

[[gnu::noinline]] bool begin_step(Action action, const Cell* cell, std::uint64_t first,
                                  std::uint64_t second, Where where, Flags flags) {
  Execution& execution = leave_program();
  Cell* const object = pointer_of<Cell>(word_of(cell));
  return announce(execution, {object, first, second, where, 0, 0, action, flags});
}

/// The thread's number must stay out of the frames that wait, or it would tell shapes apart.
POOLPROOF_GATE bool begin_join(std::uint64_t token, const void* handle, Where where) {
  const int number = active().memory.owner_of(pointer_of<void>(token));
  return begin_step(Action::join, nullptr, std::uint64_t(number), word_of(handle), where,
                    sequential);
}

/// It has a frame of its own, to put the program's registers where Heaps::reclaim will look.
POOLPROOF_GATE void* allocate_with_registers_saved(std::size_t bytes, std::size_t alignment) {
  __builtin_unwind_init();
  return serve<services::allocate_natively>(bytes, alignment, below_caller());
}

}  // namespace

[[gnu::noinline]] void fail_by_exception() {
  serve<&Context::note_fault>(Fault::uncaught_exception, static_cast<const void*>(nullptr));
  try {
    throw;
  } catch (const std::exception& error) {
    fail("exception", std::string("An exception escapes a thread: ") + error.what());
  } catch (...) {
    fail("exception", "An exception escapes a thread.");
  }
}

POOLPROOF_GATE std::uint64_t step(Action action, const Cell* cell, std::uint64_t first,
                                  std::uint64_t second, Where where, Flags flags) {
  return finish_step(begin_step(action, cell, first, second, where, flags));
}

void thread_main() {
  side = Side::program;
  try {
    Session::active()->runner.start();
  } catch (...) {
    fail_by_exception();
  }
  step(Action::exit, nullptr, 0, 0, Where());
  std::abort();
}

POOLPROOF_GATE void* allocate_in_program(std::size_t bytes, std::size_t alignment) {
  if (Session::active()->accesses) return allocate_with_registers_saved(bytes, alignment);
  return serve<services::allocate>(bytes, alignment);
}

POOLPROOF_GATE bool release_in_program(void* block) {
  const Arena* const arena = Arena::current;
  if (arena == nullptr) return false;
  const bool is_native = side != Side::checker && Session::active()->accesses;
  if (!is_native && !arena->memory.is_state(block)) return false;
  if (side != Side::checker) serve<services::release>(block);
  return true;
}

// An object may be made and destroyed outside a program, so long as no program uses it.

POOLPROOF_GATE void create_plain(const Cell& cell, Where /*where*/) {
  if (side != Side::checker) serve<create_data, const Cell&>(cell);
}

POOLPROOF_GATE void touch(const void* object, Use use) {
  if (side != Side::checker) serve<&Context::touch>(object, use);
}

POOLPROOF_GATE void destroy(Cell& cell, Lifetime lifetime) {
  if (side != Side::checker) serve<destroy_object, Cell&>(cell, lifetime);
}

// An Observer may read what it likes.

POOLPROOF_GATE void access_plain(const Cell& cell, Action action, Where where) {
  if (side != Side::checker) serve<access_data, const Cell&>(cell, action, where);
}

POOLPROOF_GATE void access_guarded(const Cell& cell, Where where) {
  if (side != Side::checker) serve<access_guarded_data, const Cell&>(cell, where);
}

POOLPROOF_GATE void peek(const Cell& cell) {
  if (side != Side::checker) serve<services::peek, const Cell&>(cell, side);
}

POOLPROOF_GATE std::int64_t read_epoch() {
  return side == Side::checker ? active().world.epoch : serve<read_clock>();
}

POOLPROOF_GATE void reach_epoch(std::int64_t epoch) { serve<advance_clock>(epoch); }

POOLPROOF_GATE bool failed_spuriously() { return serve<services::failed_spuriously>(); }

POOLPROOF_GATE void publish(const void* channel) { serve<&Context::release>(channel); }

POOLPROOF_GATE void learn(const void* channel) { serve<&Context::acquire>(channel); }

POOLPROOF_GATE void close_channel(const void* channel) {
  serve<&Context::forget_releases>(channel);
}

POOLPROOF_GATE int identity_of(int thread) {
  if (side == Side::checker) return thread_identity(active(), thread);
  return serve<thread_identity>(active().reveal(thread));
}

POOLPROOF_GATE void give_up_identity(int thread) { serve<spare_identity>(thread); }

POOLPROOF_GATE void name_thread(std::string_view name) { serve<services::name_thread>(name); }

POOLPROOF_GATE std::uint64_t own_token(Token kind) {
  return active().memory.token_of(active().current, kind);
}

POOLPROOF_GATE std::uint64_t spawn_nameless(void (*run)(void*), void* argument, Where where) {
  const std::uint64_t number = step(Action::spawn, nullptr, word_of(run), word_of(argument), where);
  return serve<services::note_nameless>(int(number));
}

POOLPROOF_GATE void join_nameless(std::uint64_t token, const void* handle, Where where) {
  finish_step(begin_join(token, handle, where));
  serve<services::note_join>(handle);
}

POOLPROOF_GATE void single_out(const void* handle) {
  if (side != Side::checker) serve<services::single_out>(handle);
}

POOLPROOF_GATE void move_handle(std::uint64_t& from, std::uint64_t& to) {
  if (side != Side::checker) serve<services::move_handle>(&from, &to);
  to = std::exchange(from, 0);
}

bool has_nameless_users() { return active().nameless_users; }

POOLPROOF_GATE int number_of(std::uint64_t token) {
  return active().reveal(active().memory.owner_of(pointer_of<void>(token)));
}

POOLPROOF_GATE int known_number() { return services::known_number(active()); }

POOLPROOF_GATE ThreadNotes& own_notes() { return notes_of(active().current); }

ThreadNotes& notes_of(int thread) { return active().world.threads.at(thread).notes; }

POOLPROOF_GATE void anchor(const void* object) { serve<services::anchor>(object); }

bool drops_statistics() { return active().options.drops_statistics; }

void fail(std::string_view property, std::string_view message) {
  serve<&Execution::fail>(property, message);
  std::abort();
}

}  // namespace detail

namespace model {

namespace services = detail::services;
using detail::active;
using detail::Execution;
using detail::serve;
using detail::Side;
using detail::side;

POOLPROOF_GATE void violate(std::string_view property, std::string_view message) {
  serve<services::violate>(property, message);
}

POOLPROOF_GATE void record_outcome(std::string_view outcome) {
  serve<services::record_outcome>(outcome);
}

void finish() {
  serve<services::finish>();
  std::abort();
}

void refuse(std::string_view message) {
  serve<&Execution::refuse>(message);
  std::abort();
}

void*& context() { return active().world.context; }

int current_thread() { return active().reveal(active().current); }

void pause(Where where) { detail::step(Action::pause, nullptr, 0, 0, where); }

void await(const std::function<bool()>& ready, Where where) {
  detail::step(Action::pause, nullptr, detail::word_of(&ready), 0, where);
}

POOLPROOF_GATE void observe() {
  if (side != Side::program) return;
  detail::Session::active()->handles.interrupt();
  detail::Session::active()->merger.observe();
}

POOLPROOF_GATE void watch(const void* object, void (*watcher)(const Operation&)) {
  serve<services::watch>(object, watcher);
}

POOLPROOF_GATE void remark(const void* object, std::uint64_t first, std::uint64_t second,
                           Where where) {
  // A native program's stack must be left the same, whether or not anybody listens.
  if (active().narrating() || active().native != nullptr)
    serve<services::remark>(object, first, second, where);
}

POOLPROOF_GATE void enter(Phase phase) { serve<services::enter>(phase); }

void await_rest() {
  detail::step(Action::rest, nullptr, std::uint64_t(detail::Resting::awaits), 0, Where());
}

bool offer_time_out() {
  constexpr auto offers = std::uint64_t(detail::Resting::offers);
  return detail::step(Action::rest, nullptr, offers, 0, Where()) != 0;
}

POOLPROOF_GATE int thread_count() {
  if (side == Side::checker) return static_cast<int>(active().world.thread_count);
  return serve<detail::count_threads>();
}

POOLPROOF_GATE ThreadState state_of(int thread) {
  if (side == Side::checker) return services::state_of(active(), thread);
  serve<&Execution::inspect_threads>();
  return serve<services::state_of>(thread);
}

POOLPROOF_GATE const void* blocker_of(int thread) {
  if (side == Side::checker) return services::blocker_of(active(), thread);
  serve<&Execution::inspect_threads>();
  return serve<services::blocker_of>(thread);
}

}  // namespace model
}  // namespace poolproof::checker
