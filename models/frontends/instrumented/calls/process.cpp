// The end of the process, and what a program asks about the machine and of chance.
#include <sched.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <string>

#include <poolproof/check/search.hpp>
#include <poolproof/checker/detail/remarks.hpp>
#include <poolproof/checker/model.hpp>

#include "frontends/instrumented/calls/table.hpp"
#include "frontends/testkit/front_end.hpp"

namespace poolproof::instrumented {
namespace {

/// So that a pool which sizes itself is small, and the same on every machine.
constexpr int processors = 2;

void require_success(int status) {
  if (status % 256 == 0) return;
  checker::detail::note("exits with status " + std::to_string(status), {});
  fail("assertion", "The program exits with status " + std::to_string(status) + ".");
}

/// The other threads get their chance first.
[[noreturn]] void halt(int status) {
  require_success(status);
  step_on_bytes(Action::halt, nullptr, 0, 0, unordered, 0);
  checker::model::record_outcome(check::detail::body_returned);
  checker::model::finish();
}

int at_exit(void (*run)(void*), void* argument) {
  touch(static_cast<void*>(&process.at_exit), Use::write);
  process.at_exit = new Farewell{run, argument, process.at_exit};  // NOLINT(*-owning-memory)
  return 0;
}

[[noreturn]] void abort_process() {
  checker::detail::note("aborts", {});
  fail("crash", "A thread calls abort.");
}

// To ignore a signal changes nothing. A handler would be the program's code, run when nobody knows.
void require_no_handler(sighandler_t handler) {
  if (handler != SIG_IGN && handler != SIG_DFL) refuse("a signal handler, which is not modelled");
}

int affinity(int /*process*/, std::size_t size, cpu_set_t* set) {
  note(set, size, Touch::write);
  CPU_ZERO_S(size, set);
  for (int each = 0; each < processors; ++each) CPU_SET_S(each, size, set);
  return 0;
}

std::uint16_t* random_state() {
  add_caveat("The program draws random numbers, and got one fixed sequence of them.");
  touch(&process.random, Use::write);
  return process.random.data();
}

void seed_random(unsigned seed) {
  touch(&process.random, Use::write);
  process.random = {0, static_cast<std::uint16_t>(seed), static_cast<std::uint16_t>(seed >> 16U)};
}

}  // namespace

// A test's body leaves the process running, so what it has registered is not called.
void exit_process(int status) {
  require_success(status);
  say_farewells(self.at_exit);
  if (setting->is_whole_program) say_farewells(process.at_exit);
  if (setting->leaks) require_no_leak();
  halt(0);
}

void add_process_calls(Table& table) {
  table.add("exit", exit_process);
  table.add("_exit _Exit quick_exit", halt);
  table.add("__cxa_atexit", at_exit);
  table.add("abort __stack_chk_fail", abort_process);
  table.add("__assert_fail", [](const char* condition, const char* file, unsigned line) {
    check::detail::fail_assertion(file, static_cast<int>(line), condition);
  });
  table.add_idle("__cxa_finalize sched_getcpu");

  table.add("signal __sysv_signal", [](int /*signal*/, sighandler_t handler) {
    require_no_handler(handler);
    return SIG_DFL;
  });
  table.add("sigaction", [](int /*signal*/, const struct sigaction* action, struct sigaction* old) {
    if (action != nullptr) require_no_handler(read(*action).sa_handler);
    if (old != nullptr) written(*old) = {};
    return 0;
  });

  table.add("getpid", [] { return process_id; });
  table.add("get_nprocs get_nprocs_conf", [] { return processors; });
  table.add("sched_getaffinity pthread_getaffinity_np", affinity);
  table.add("sysconf", [](int name) -> long {
    return name == _SC_NPROCESSORS_ONLN || name == _SC_NPROCESSORS_CONF ? processors
                                                                        : sysconf(name);
  });

  table.add("srand srandom srand48", seed_random);
  table.add("rand random lrand48", [] { return nrand48(random_state()); });
  table.add("drand48", [] { return erand48(random_state()); });
  table.add("_ZNSt13random_device9_M_getvalEv", [] { return jrand48(random_state()); });
  table.add_idle(
      "_ZNSt13random_device7_M_initERKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE "
      "_ZNSt13random_device7_M_finiEv");

  table.add_harmless(
      "__errno_location __tls_get_addr getenv secure_getenv getpagesize getuid geteuid getauxval "
      "getopt getopt_long isatty __sched_cpucount sigemptyset sigfillset sigaddset sigdelset "
      "_setjmp setjmp __sigsetjmp longjmp _longjmp __longjmp_chk abs labs llabs div ldiv lldiv ffs "
      "ffsl ffsll difftime htonl htons ntohl ntohs");
}

}  // namespace poolproof::instrumented
