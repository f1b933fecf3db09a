// The scheduler, against a model and against the JDK's ScheduledThreadPoolExecutor.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "pick.hpp"
#include "scheduled/model.hpp"
#include "scheduled/ours.hpp"
#include "support/process.hpp"

namespace poolproof::properties::scheduled {
namespace {

int up_to(int most) { return pick(0, most); }

/// Runs take time only in a script of one task, since the order of overdue runs is not compared.
Script any_script() {
  constexpr std::array verbs{Verb::once,    Verb::once,    Verb::rate,    Verb::rate,
                             Verb::delay,   Verb::delay,   Verb::cancel,  Verb::advance,
                             Verb::advance, Verb::advance, Verb::advance, Verb::hold,
                             Verb::release, Verb::release};
  const bool alone = up_to(3) == 0;
  Script script;
  if (alone) {
    script.push_back(
        {up_to(1) == 0 ? Verb::rate : Verb::delay, up_to(3), 1 + up_to(3), 1 + up_to(9), up_to(4)});
  }
  for (int steps = 1 + up_to(20); steps > 0; --steps) {
    Verb verb = verbs.at(static_cast<std::size_t>(up_to(verbs.size() - 1)));
    if (up_to(15) == 0) verb = up_to(2) == 0 ? Verb::shutdown_now : Verb::shutdown;
    if (alone && verb <= Verb::delay) verb = Verb::advance;
    script.push_back({verb, up_to(5), 1 + up_to(3), 1 + up_to(9)});
  }
  return script;
}

RC_GTEST_PROP(Scheduled, TasksRunAsTheModelSays, ()) {
  const Script script = any_script();
  RC_LOG() << text_of(script);
  RC_ASSERT(sights_of<Ours>(script) == sights_of<Model>(script));
}

TEST(Jvm, AgreesWithTheScheduledExecutor) {
  Process java({"java", "--add-opens=java.base/java.util.concurrent=ALL-UNNAMED",
                SOURCE_FOLDER "/scheduled/Scheduled.java"},
               "this needs a JDK; install the Debian package default-jdk-headless");
  EXPECT_TRUE(rc::check([&] {
    const Script script = any_script();
    RC_LOG() << text_of(script);
    java.write_line(text_of(script));
    RC_ASSERT(sights_of<Ours>(script) == java.read_line().value_or("The JVM has ended."));
  }));
}

}  // namespace
}  // namespace poolproof::properties::scheduled
