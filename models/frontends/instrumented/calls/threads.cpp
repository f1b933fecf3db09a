// Threads, their identities and their keys. A pthread_t is one more than the index of an Identity,
// and is used again once its thread has ended and been joined or detached, as glibc's is.
#include <pthread.h>
#include <sys/prctl.h>

#include <cerrno>
#include <cstring>
#include <utility>

#include <poolproof/checker/model.hpp>

#include "frontends/instrumented/calls/claims.hpp"
#include "frontends/instrumented/calls/table.hpp"

// NOLINTBEGIN(*-owning-memory, cert-err52-cpp): the lists are C's, and pthread_exit is a jump
namespace poolproof::instrumented {
namespace {

namespace model = checker::model;

/// Keys below this were made by the real pthread_key_create, before the search.
constexpr unsigned first_key = 1024;

struct Start {
  void* (*run)(void*);
  void* argument;
  pthread_t* handle;
  bool detached;
};

Identity& own_identity() { return process.identities[self.identity]; }

Identity* identity_named(pthread_t handle) {
  return handle - 1 < process.identities.size() ? &process.identities[handle - 1] : nullptr;
}

pthread_t own_handle() { return self.identity + 1; }

/// The unwinder takes this for the first frame, so an exception that escapes finds no handler and
/// unwinds nothing, as on a real thread.
[[gnu::noinline]] void* call_at_bottom(void* (*run)(void*), void* argument) {
  asm volatile(".cfi_undefined rip");
  void* const result = run(argument);
  asm volatile("");
  return result;
}

/// Returns false if the thread has called pthread_exit.
[[gnu::noinline]] bool run_to_end(void* (*run)(void*), void* argument) {
  Bottom bottom{};
  self.bottom = &bottom;
  const bool returns = setjmp(bottom.landing) == 0;
  if (returns) own_identity().result = call_at_bottom(run, argument);
  self.bottom = nullptr;
  return returns;
}

[[noreturn]] void exit_thread(void* result) {
  if (self.bottom == nullptr) refuse("a call of `pthread_exit` from a thread's destructors");
  own_identity().result = result;
  const auto stop = [](int, _Unwind_Action actions, _Unwind_Exception_Class, _Unwind_Exception*,
                       _Unwind_Context*, void*) {
    if ((actions & _UA_END_OF_STACK) != 0) std::longjmp(self.bottom->landing, 1);
    return _URC_NO_REASON;
  };
  self.bottom->unwinding.exception_cleanup = [](_Unwind_Reason_Code, _Unwind_Exception*) {
    fail("crash", "A handler catches the unwinding of pthread_exit, and does not throw it again.");
  };
  _Unwind_ForcedUnwind(&self.bottom->unwinding, stop, nullptr);
  std::abort();
}

void destroy_specifics() {
  for (int round = 0; round < PTHREAD_DESTRUCTOR_ITERATIONS; ++round) {
    for (Specific* each = self.specifics; each != nullptr; each = each->next) {
      if (each->key < first_key || each->value == nullptr) continue;
      touch(&process.key_count, Use::read);
      const auto destructor = process.key_destructors[each->key - first_key];
      if (destructor != nullptr) destructor(std::exchange(each->value, nullptr));
    }
  }
  while (self.specifics != nullptr) delete std::exchange(self.specifics, self.specifics->next);
}

void run_thread(void* from_parent) {
  const Start start = *static_cast<const Start*>(from_parent);
  const int number = model::current_thread();
  self.identity = identity_of(number);
  own_identity() = {.thread = number, .joinable = !start.detached};
  *start.handle = own_handle();
  if (start.detached) give_up_identity(number);
  run_to_end(start.run, start.argument);
  say_farewells(self.at_exit);
  destroy_specifics();
}

int create_thread(pthread_t* handle, const pthread_attr_t* attributes, void* (*run)(void*),
                  void* argument) {
  int state = PTHREAD_CREATE_JOINABLE;
  if (attributes != nullptr) pthread_attr_getdetachstate(&read(*attributes), &state);
  written(*handle) = 0;
  Start start{run, argument, handle, state == PTHREAD_CREATE_DETACHED};
  step(Action::spawn, nullptr, word_of(&run_thread), word_of(&start), {},
       Flags(sequential | reuses_id));
  return 0;
}

/// Takes the one right to join or detach a thread.
Identity* take_identity(pthread_t handle) {
  Identity* const identity = identity_named(handle);
  if (identity == nullptr) return nullptr;
  touch(identity, Use::write);
  return std::exchange(identity->joinable, false) ? identity : nullptr;
}

int join_thread(pthread_t handle, void** result) {
  if (handle == own_handle()) return EDEADLK;
  if (handle == 1) refuse("a join of the main thread");
  Identity* const identity = take_identity(handle);
  if (identity == nullptr) return EINVAL;
  step(Action::join, nullptr, identity->thread, 0, {});
  if (result != nullptr) written(*result) = identity->result;
  give_up_identity(std::exchange(*identity, {}).thread);
  return 0;
}

int detach_thread(pthread_t handle) {
  if (handle == 1) return 0;
  const Identity* const identity = take_identity(handle);
  if (identity == nullptr) return EINVAL;
  give_up_identity(identity->thread);
  return 0;
}

int set_name(pthread_t handle, const char* name) {
  Identity* const identity = identity_named(handle);
  const std::size_t length = std::strlen(name);
  if (identity == nullptr || length >= identity->name.size()) return ERANGE;
  note(name, length, Touch::read);
  touch(&identity->name, Use::write);
  std::strncpy(identity->name.data(), name, identity->name.size() - 1);
  if (handle == own_handle()) name_thread(name);
  return 0;
}

int get_name(pthread_t handle, char* name, std::size_t size) {
  const Identity* const identity = identity_named(handle);
  if (identity == nullptr || size < identity->name.size()) return ERANGE;
  touch(&identity->name, Use::read);
  note(name, identity->name.size(), Touch::write);
  std::ranges::copy(identity->name, name);
  return 0;
}

int create_key(unsigned* key, void (*destructor)(void*)) {
  if (process.key_count == process.key_destructors.size()) refuse("the limit of 128 pthread keys");
  touch(&process.key_count, Use::write);
  process.key_destructors[process.key_count] = destructor;
  written(*key) = first_key + process.key_count++;
  return 0;
}

int delete_key(unsigned key) {
  touch(&process.key_count, Use::write);
  if (key - first_key < process.key_count) process.key_destructors[key - first_key] = nullptr;
  return 0;
}

Specific* find_specific(unsigned key) {
  Specific* each = self.specifics;
  while (each != nullptr && each->key != key) each = each->next;
  return each;
}

int set_specific(unsigned key, void* value) {
  if (key >= first_key + process.key_count) return EINVAL;
  if (find_specific(key) == nullptr) self.specifics = new Specific{key, nullptr, self.specifics};
  find_specific(key)->value = value;
  return 0;
}

}  // namespace

int thread_id_for_kernel() { return process_id + self.identity; }

void say_farewells(Farewell*& list) {
  for (touch(static_cast<void*>(&list), Use::write); list != nullptr;
       touch(static_cast<void*>(&list), Use::write)) {
    const Farewell farewell = *list;
    delete std::exchange(list, farewell.next);
    farewell.run(farewell.argument);
  }
}

// After pthread_exit in main, the process lasts as long as any thread does.
void run_main_thread(const std::function<void()>& body) {
  const auto run = [](void* function) -> void* {
    (*static_cast<const std::function<void()>*>(function))();
    return nullptr;
  };
  if (!run_to_end(run, pointer_of<void>(word_of(&body)))) {
    destroy_specifics();
    for (int thread = 1; thread < model::thread_count(); ++thread)
      step(Action::join, nullptr, thread, 0, {});
  }
  exit_process(0);
}

void add_thread_calls(Table& table) {
  table.add("pthread_create", create_thread);
  table.add("pthread_join", join_thread);
  table.add("pthread_detach", detach_thread);
  table.add("pthread_exit", exit_thread);
  table.add("__pthread_cleanup_routine", [](const __pthread_cleanup_frame* frame) {
    if (frame->__do_it != 0) frame->__cancel_routine(frame->__cancel_arg);
  });
  table.add("pthread_self thrd_current", own_handle);
  table.add("gettid", thread_id_for_kernel);
  table.add("pthread_setname_np", set_name);
  table.add("pthread_getname_np", get_name);
  table.add("prctl", [](int option, const char* name) {
    if (option != PR_SET_NAME) refuse("a call of `prctl` that is not modelled");
    std::array<char, sizeof Identity::name> cut{};
    note(name, strnlen(name, cut.size() - 1), Touch::read);
    return set_name(own_handle(), std::strncpy(cut.data(), name, cut.size() - 1));
  });
  table.add("sched_yield pthread_yield thrd_yield",
            [] { return int(step_on_bytes(Action::yield, nullptr, 0, 0, unordered, 0)); });

  // An int comes back in the same register as a pointer.
  table.add("thrd_create", [](pthread_t* handle, void* (*run)(void*), void* argument) {
    return create_thread(handle, nullptr, run, argument);
  });
  table.add("thrd_join", [](pthread_t handle, int* status) {
    void* result = nullptr;
    const int error = join_thread(handle, &result);
    if (status != nullptr) written(*status) = static_cast<int>(word_of(result));
    return in_c11(error);
  });
  table.add("thrd_detach", c11<detach_thread>);
  table.add("thrd_exit", exit_thread);

  table.add("pthread_key_create tss_create", create_key);
  table.add("pthread_key_delete tss_delete", delete_key);
  table.add("pthread_setspecific", set_specific);
  table.add("tss_set", c11<set_specific>);
  table.add("pthread_getspecific tss_get", [](unsigned key) {
    const Specific* const specific = find_specific(key);
    return specific != nullptr ? specific->value : nullptr;
  });
  table.add("__cxa_thread_atexit_impl", [](void (*run)(void*), void* argument) {
    self.at_exit = new Farewell{run, argument, self.at_exit};
    return 0;
  });

  table.add_harmless(
      "pthread_equal thrd_equal pthread_attr_init pthread_attr_destroy pthread_attr_setdetachstate "
      "pthread_attr_getdetachstate pthread_attr_setstacksize pthread_attr_getstacksize "
      "pthread_attr_setscope pthread_attr_setinheritsched pthread_attr_setschedpolicy "
      "pthread_attr_setschedparam pthread_attr_getschedparam pthread_attr_setguardsize "
      "sched_get_priority_min sched_get_priority_max");
  // Every schedule is tried anyway, and no thread is ever cancelled or signalled.
  table.add_idle(
      "pthread_setaffinity_np pthread_attr_setaffinity_np sched_setaffinity pthread_setschedparam "
      "pthread_setconcurrency setpriority pthread_sigmask sigprocmask pthread_setcancelstate "
      "pthread_setcanceltype pthread_testcancel __register_atfork");
}

}  // namespace poolproof::instrumented
// NOLINTEND(*-owning-memory, cert-err52-cpp)
