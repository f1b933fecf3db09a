// What a user's test sees of a search: verdicts, reports and replays.
#include <gmock/gmock.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <memory>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include <poolproof/check.hpp>

namespace poolproof {

void expect_two_elsewhere(int number);

namespace {

using check::attempt;
using check::Mode;
using check::Result;
using check::Verdict;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;
using Sync = CheckedSync;

/// 2, or 1 after a preemption.
int add_carelessly() {
  Sync::atomic<int> count;
  const auto add = [&] { count = count + 1; };
  Sync::thread other(add);
  add();
  other.join();
  return count;
}

void lose_an_update() { EXPECT_EQ(add_carelessly(), 2) << "an update is lost"; }

/// A pattern for a row of a trace, `offset` lines below the caller.
std::string row(const std::string& text, int offset, check::Where where = check::Where::current()) {
  return text + "[^\n]* check_test.cpp:" + std::to_string(static_cast<int>(where.line()) + offset);
}

void expect_inconclusive(const Result& result, const std::string& cause) {
  EXPECT_EQ(result.verdict, Verdict::inconclusive);
  EXPECT_FALSE(result.passed());
  EXPECT_THAT(result.report, HasSubstr(cause));
}

/// A variable of the environment, for one scope.
class Variable {
 public:
  Variable(std::string name, const std::string& value) : name_(std::move(name)) {
    setenv(name_.c_str(), value.c_str(), 1);
  }
  Variable(const Variable&) = delete;
  Variable& operator=(const Variable&) = delete;
  ~Variable() { unsetenv(name_.c_str()); }

 private:
  std::string name_;
};

TEST(Check, SaysWhatItCovered) {
  // An option that is left out must not fail a build with -Wextra -Werror.
#pragma GCC diagnostic push
#pragma GCC diagnostic error "-Wmissing-field-initializers"
  const Result result = attempt(lose_an_update, Mode::explore, {.bound = 0});
#pragma GCC diagnostic pop
  EXPECT_EQ(result.verdict, Verdict::holds);
  EXPECT_THAT(result.report, HasSubstr("at most 0 preemptions"));
  EXPECT_THAT(result.report, Not(HasSubstr("weaker")));
  EXPECT_THAT(result.report, ContainsRegex("\nNot seen: [^\n]*docs/instrumented.md.\n"));
}

TEST(Check, TheEnvironmentTakesThePlaceOfTheOptions) {
  {
    const Variable bound("POOLPROOF_BOUND", "None");
    EXPECT_EQ(attempt(lose_an_update, Mode::explore, {.bound = 0}).property, "assertion");
  }
  const Variable mode("POOLPROOF_MODE", "fuzz");
  const Variable runs("POOLPROOF_RUNS", "7");
  const Variable seed("POOLPROOF_SEED", "99");
  const Variable unset("POOLPROOF_JOBS", "");
  EXPECT_THAT(attempt(add_carelessly).report, HasSubstr("in 7 executions from seed 99"));
  const Variable endless("POOLPROOF_RUNS", "18446744073709551615");
  const Variable limit("POOLPROOF_TIME_LIMIT", "0.05");
  expect_inconclusive(attempt(add_carelessly), "the time limit");
}

TEST(Check, SwitchesReductionsOff) {
  const auto executions = [](const std::set<std::string>& disabled) {
    const auto thrice = [] {
      for (int round = 0; round < 3; ++round) add_carelessly();
    };
    return attempt(thrice, Mode::explore, {.bound = 4, .disabled = disabled}).executions;
  };
  const std::uint64_t plain = executions({"cache", "local-steps"});
  EXPECT_LT(executions({}), plain);
  const Variable disabled("POOLPROOF_DISABLED", "cache, local-steps");
  EXPECT_EQ(executions({}), plain);
}

TEST(Check, NamesABadVariable) {
  const std::vector<std::pair<std::string, std::string>> bad{
      {"MODE", "quick"},     {"BOUND", "-1"},       {"BOUND", "2x"},     {"RUNS", "0"},
      {"SEED", "1e3"},       {"TIME_LIMIT", "nan"}, {"TIME_LIMIT", "0"}, {"JOBS", "0"},
      {"TIMEOUTS", "never"}, {"STACK", "1K"},       {"HEAP", "8Mx"},     {"HEAP", "M"},
      {"LEAKS", "\xff"},     {"TRUST", "a,,b"},     {"DISABLED", "cash"}};
  for (const auto& [name, value] : bad) {
    const Variable variable("POOLPROOF_" + name, value);
    expect_inconclusive(attempt(add_carelessly), "POOLPROOF_" + name + " must be ");
  }
}

TEST(Check, AReplayIsGivenTheVariablesThatShapeIt) {
  const Variable stack("POOLPROOF_STACK", "1MiB");
  const Variable bound("POOLPROOF_BOUND", "1");
  EXPECT_THAT(attempt(lose_an_update).report,
              HasSubstr("\n  POOLPROOF_STACK='1MiB' POOLPROOF_REPLAY="));
}

TEST(Check, RefusesMoreRoomThanThereIs) {
  const check::Options options{.heap_bytes = checker::Room::most_bytes};
  expect_inconclusive(attempt(add_carelessly, Mode::explore, options), "56 MiB together");
}

TEST(Check, SeveralJobsGiveTheSameVerdicts) {
  EXPECT_EQ(attempt(add_carelessly, Mode::explore, {.jobs = 2}).verdict, Verdict::holds);
  EXPECT_EQ(attempt(lose_an_update, Mode::explore, {.jobs = 2}).property, "assertion");
}

TEST(Check, CollectsOutcomes) {
  const Result result = attempt([] { check::record("\"" + std::to_string(add_carelessly())); });
  EXPECT_THAT(result.outcomes, testing::ElementsAre("\"1", "\"2"));
}

TEST(Check, ShowsAFailedExpectationInGoogleTestsWords) {
  const Result result = attempt(lose_an_update);
  EXPECT_EQ(result.property, "assertion");
  EXPECT_THAT(result.report, HasSubstr("1 preemption"));
  EXPECT_THAT(result.report, HasSubstr("Which is: 1"));
  EXPECT_THAT(result.report, HasSubstr("an update is lost"));
  EXPECT_THAT(result.report, HasSubstr("--gtest_filter=Check.ShowsAFailedExpectation"));
}

TEST(Check, AViolationOrALimitFailsTheTest) {
  EXPECT_NONFATAL_FAILURE(check::explore(lose_an_update), "assertion is violated");
  EXPECT_NONFATAL_FAILURE(check::fuzz(lose_an_update), "assertion is violated");
  EXPECT_NONFATAL_FAILURE(check::fuzz(add_carelessly, {.runs = 0}), "inconclusive");
}

TEST(Check, AFatalAssertionEndsTheExecutionOnAnyThread) {
  const Result result = attempt([] {
    SCOPED_TRACE("ignored");
    Sync::thread other([] { ASSERT_TRUE(false); });
    other.join();
  });
  EXPECT_EQ(result.property, "assertion");
  EXPECT_THAT(result.report, ContainsRegex(row("fails an assertion", -4)));
}

TEST(Check, AnAssertionCompiledWithoutTheHeaderStillFails) {
  const Result result = attempt([] { expect_two_elsewhere(add_carelessly()); });
  EXPECT_EQ(result.verdict, Verdict::violated);
  EXPECT_THAT(result.report, HasSubstr("stray_assertion.cpp"));
}

TEST(Check, RequireNeedsNoFramework) {
  const Result result =
      check::run([] { check::require(add_carelessly() == 2, "lost"); }, Mode::fuzz);
  EXPECT_EQ(result.property, "assertion");
  EXPECT_THAT(result.report, HasSubstr("lost"));
}

TEST(Check, ReportsAnEscapedException) {
  const Result result = attempt([] { throw std::runtime_error("no more room"); });
  EXPECT_EQ(result.property, "exception");
  EXPECT_THAT(result.report, HasSubstr("no more room"));
}

TEST(Check, TracesAnAbort) {
  const Result result = attempt([] {
    if (add_carelessly() == 1) std::abort();
  });
  EXPECT_EQ(result.property, "crash");
  EXPECT_THAT(result.report, ContainsRegex(row("aborts", -3)));
}

TEST(Check, TracesANullPointer) {
  const Result result = attempt([] {
    int number = 0;
    volatile int* volatile pointer = add_carelessly() == 1 ? nullptr : &number;
    *pointer = 1;
  });
  EXPECT_EQ(result.property, "crash");
}

TEST(Check, ShowsADeadlockAtTheUsersLocks) {
  const Result result = attempt([] {
    Sync::mutex left;
    Sync::mutex right;
    Sync::thread other([&] {
      const std::lock_guard first(left);
      const std::lock_guard second(right);
    });
    {
      const std::unique_lock first(right);
      const std::unique_lock second(left);
    }
    other.join();
  });
  EXPECT_EQ(result.property, "deadlock");
  EXPECT_THAT(result.report, ContainsRegex(row("locks left", -10)));
  EXPECT_THAT(result.report, ContainsRegex(row("which main holds", -10)));
  EXPECT_THAT(result.report, ContainsRegex(row("locks right", -8)));
  EXPECT_THAT(result.report, ContainsRegex(row("which thread 1 holds", -8)));
}

TEST(Check, ShowsWhereGuardedDataIsTouchedWithoutItsMutex) {
  const Result result = attempt([] {
    Sync::mutex mutex;
    Sync::guarded<int> number(mutex, 7);
    ++*number;
  });
  EXPECT_EQ(result.property, "data-race");
  EXPECT_THAT(result.report, ContainsRegex(row("without its mutex", -3)));
}

Result publish(std::memory_order store, std::memory_order load) {
  return attempt([=] {
    Sync::plain<int> data;
    Sync::atomic<bool> ready;
    Sync::thread writer([&] {
      data.write() = 1;
      ready.store(true, store);
    });
    if (ready.load(load)) check::require(data.read() == 1);
    writer.join();
  });
}

TEST(Check, NamesItsMemoryModelAndWhatThatLeavesOut) {
  const Result result = publish(std::memory_order_release, std::memory_order_acquire);
  EXPECT_EQ(result.verdict, Verdict::holds);
  EXPECT_THAT(result.report, HasSubstr("Memory model: RC11."));
  EXPECT_THAT(result.report, HasSubstr("load buffering"));
}

void buffer_stores() {
  std::array<Sync::atomic<int>, 2> flags;
  std::array<int, 2> seen{};
  const auto raise_and_look = [&](int own) {
    flags[own].store(1, std::memory_order_release);
    seen[own] = flags[1 - own].load(std::memory_order_acquire);
  };
  Sync::thread other(raise_and_look, 1);
  raise_and_look(0);
  other.join();
  check::require(seen[0] + seen[1] > 0);
}

TEST(Check, SaysWhetherAFailureNeedsWeakMemory) {
  for (const Mode mode : {Mode::explore, Mode::fuzz}) {
    const Result weak = attempt(buffer_stores, mode, {.runs = 200});
    EXPECT_THAT(weak.report, HasSubstr("(its first value, missing the store of step "));
    EXPECT_THAT(weak.report, HasSubstr("This needs weak memory"));
  }
  EXPECT_THAT(publish(std::memory_order_relaxed, std::memory_order_acquire).report,
              HasSubstr("fails under sequential consistency too"));
}

TEST(Check, CanBeHeldToSequentialConsistency) {
  const Result result =
      attempt(buffer_stores, Mode::explore, {.memory_model = check::MemoryModel::sc});
  EXPECT_EQ(result.verdict, Verdict::holds);
  EXPECT_EQ(result.memory_model, check::MemoryModel::sc);
  EXPECT_THAT(result.report, HasSubstr("weaker than seq_cst"));
}

TEST(Check, ARelaxedOperationHidesNoRace) {
  EXPECT_EQ(publish(std::memory_order_relaxed, std::memory_order_acquire).property, "data-race");
  EXPECT_EQ(publish(std::memory_order_release, std::memory_order_relaxed).property, "data-race");
}

TEST(Check, AFuzzIsOnlyASampleAndRepeatsWithItsSeed) {
  EXPECT_EQ(attempt(add_carelessly, Mode::fuzz, {.runs = 50}).verdict, Verdict::sampled);
  const auto orders = [](std::uint64_t seed) {
    const auto body = [] {
      Sync::atomic<int> order;
      const auto take_turns = [&](int digit) {
        for (int turn = 0; turn < 8; ++turn) order = 2 * order + digit;
      };
      Sync::thread other(take_turns, 1);
      take_turns(0);
      other.join();
      check::record(std::to_string(order));
    };
    return check::run(body, Mode::fuzz, {.runs = 20, .seed = seed}).outcomes;
  };
  EXPECT_EQ(orders(5), orders(5));
  EXPECT_NE(orders(5), orders(6));
}

// The member would stay true from one schedule to the next, and hide the lost update.
TEST(Check, RefusesABodyThatWritesToTheHeapOutside) {
  const auto fixture = std::make_unique<bool>(false);
  const auto body = [&] {
    if (add_carelessly() == 2) *fixture = true;
    EXPECT_TRUE(*fixture);
  };
  expect_inconclusive(attempt(body), "a member of the fixture");
}

TEST(Check, ReplaysItsOwnTrace) {
  const Result found = check::run(lose_an_update, Mode::explore);
  const Variable variable("POOLPROOF_REPLAY", found.replay);
  // No search at this bound would find it.
  EXPECT_EQ(check::run(lose_an_update, Mode::explore, {.bound = 0}).report, found.report);
  EXPECT_TRUE(check::run(lose_an_update, Mode::explore, {.bound = 0}, {"another"}).passed());
  expect_inconclusive(check::run(add_carelessly, Mode::explore), "no longer fits");
}

// It takes each kind of step whose meaning has been refined since version 0.1.0 recorded it.
TEST(Check, ReplaysAScheduleOfTheFirstRelease) {
  const auto body = [] {
    Sync::mutex mutex;
    Sync::condition_variable changed;
    Sync::stop_source source;
    Sync::atomic<int> woken;
    const checker::StopCallback callback(source.get_token(), [&] { changed.notify_one(); });
    const auto wait_for = [&](int seconds) {
      std::unique_lock lock(mutex);
      if (changed.wait_for(lock, std::chrono::seconds(seconds)) == std::cv_status::timeout) return;
      int none = 0;
      woken.compare_exchange_weak(none, source.stop_requested() ? 1 : 0);
    };
    Sync::thread hasty(wait_for, 0);
    Sync::thread patient(wait_for, 1);
    source.request_stop();
    hasty.join();
    patient.join();
    check::require(woken == 0);
  };
  const std::string recorded =
      "search:assertion:cn4.23uo.23uo.cn4.1r7k.cn4.pa9.11xd.pa9.11xd.2ght.2a68.paa.188y.1kxu.1eki."
      "2.iyq.11xe.2ghu.2a68.0";
  const Variable variable("POOLPROOF_REPLAY", recorded);
  EXPECT_EQ(check::run(body, Mode::explore).replay, recorded);
}

TEST(Check, RefusesAMangledReplay) {
  for (const char* value : {"search", "search::1", "search:deadlock:1.!", "a:b:zzzzzzzzzz"}) {
    const Variable variable("POOLPROOF_REPLAY", value);
    expect_inconclusive(check::run(add_carelessly, Mode::explore), "POOLPROOF_REPLAY is not");
  }
}

TEST(Check, ALimitIsNeverAPass) {
  const check::Options no_time{.time_limit = std::chrono::milliseconds(50)};
  const auto count_for_ever = [] {
    for (Sync::atomic<long> count;;) ++count;
  };
  expect_inconclusive(attempt(count_for_ever, Mode::explore, no_time), "limit");
  expect_inconclusive(
      attempt(add_carelessly, Mode::fuzz, {.runs = ~0ULL, .time_limit = no_time.time_limit}),
      "the time limit");
  expect_inconclusive(attempt([] { pause(); }, Mode::explore, no_time), "the time limit");
  expect_inconclusive(attempt([] { _exit(0); }), "exited");
}

TEST(Check, PollingForEverIsNoPass) {
  const Result result = attempt([] {
    const Sync::atomic<bool> ready;
    while (!ready) Sync::this_thread::sleep_for(std::chrono::seconds(1));
  });
  expect_inconclusive(result, "returned in none of the schedules");
}

TEST(Check, RefusesARealThread) {
  expect_inconclusive(attempt([] { std::thread([] {}).join(); }), "a real thread");
}

TEST(Check, ABodyMayPrintAndReadWhatIsOutside) {
  const std::vector<int> sums{1, 2};
  check::explore([&] {
    std::printf("%s", " ");
    EXPECT_THAT(sums, testing::Contains(add_carelessly()));
  });
}

TEST(Check, RefusesABodyThatDoesNotRepeat) {
  expect_inconclusive(attempt([] { Sync::atomic<int>() = std::rand(); }), "does not repeat");
}

TEST(Check, RefusesABodyThatKeepsStateOutside) {
  bool done = false;
  expect_inconclusive(attempt([&] { done = true; }), "a local variable from outside");
  static bool finished = false;
  expect_inconclusive(attempt([] { finished = true; }), "finished`");
  EXPECT_FALSE(done || finished);

  Sync::mutex outside;
  expect_inconclusive(attempt([&] { const std::lock_guard lock(outside); }), "did not make itself");
}

}  // namespace
}  // namespace poolproof
