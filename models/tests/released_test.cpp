// Files that version 0.1.0 wrote. They must go on opening, so those in released/ are never remade.
#include <gmock/gmock.h>

#include <algorithm>

#include "report/formats.hpp"
#include "tests/support.hpp"

namespace poolproof::tests {
namespace {

using testing::HasSubstr;

class Released : public testing::Test {
 protected:
  Released() { std::filesystem::copy(POOLPROOF_SOURCE "/models/tests/released", scratch.path("")); }

  std::string check(int status, const std::string& arguments) {
    const Ran ran = scratch.run("pool-check " + arguments);
    EXPECT_EQ(ran.status, status) << arguments << '\n' << ran.out << ran.err;
    return ran.out + ran.err;
  }

  /// Replays the trace of the stranding as if the code had changed under it.
  std::string replay_changed(int status, const auto& change) {
    report::TraceFile file = report::parse_trace(scratch.read(stranding));
    change(file);
    scratch.write("t.json", to_json(file));
    return check(status, "replay t.json --all-steps");
  }

  static constexpr const char* stranding = "bug-65454.tomcat.no-stranding.trace.json";
  static constexpr const char* lost = "shutdown-backout.jdk.no-lost-task.trace.json";
  const Scratch scratch;
};

TEST_F(Released, ScenariosGiveTheFindingsThatTheyExpect) {
  EXPECT_THAT(check(0, "bug-65454.toml shutdown-backout.toml"),
              HasSubstr("3 confirmed findings, 4 holds"));
}

TEST_F(Released, TracesReplayWithEveryStoredStep) {
  for (const std::string name : {stranding, lost}) {
    const std::string out = check(0, "replay --all-steps " + name);
    EXPECT_THAT(out, HasSubstr("Replayed"));
    for (const checker::Event& event : report::parse_trace(scratch.read(name)).trace.events) {
      EXPECT_THAT(out, HasSubstr(event.text));
    }
  }
}

TEST_F(Released, ATraceMakesAPageWithItsSource) {
  check(0, std::string("replay --html page.html ") + lost);
  EXPECT_THAT(scratch.read("page.html"), HasSubstr("const MainLock lock(main_lock_);"));
}

TEST_F(Released, ATraceStillReplaysOnceTheCodeHasGainedUneventfulSteps) {
  const auto lose_steps = [](report::TraceFile& file) {
    std::erase_if(file.trace.events, [](const checker::Event& event) { return !event.eventful; });
    file.trace.choices.resize(3);
  };
  EXPECT_THAT(replay_changed(0, lose_steps), HasSubstr("Replayed by a search"));
}

TEST_F(Released, ATraceThatCannotBeRunStillShowsItsStepsAndWhetherTheDefectRemains) {
  const auto reword = [](report::TraceFile& file) { file.trace.events.back().text = "gives up"; };
  EXPECT_THAT(replay_changed(2, reword),
              testing::AllOf(HasSubstr("gives up"), testing::ContainsRegex("by[ \n]other")));
  const auto repair = [](report::TraceFile& file) { file.variant = "tomcat-hardened"; };
  EXPECT_THAT(replay_changed(2, repair), testing::AllOf(HasSubstr("queues `late`"),
                                                        testing::ContainsRegex("no[ \n]schedule")));
}

TEST_F(Released, ShardsMergeWithEveryField) {
  check(0, "merge shard-1.json shard-2.json --json all.json");
  const auto results = [&](const char* name) {
    return report::parse_report(scratch.read(name)).results;
  };
  const std::vector<report::Result> all = results("all.json");
  EXPECT_EQ(all.size(), 7U);
  EXPECT_EQ(std::get<std::uint64_t>(all.at(0).extra.at("states")), 48U);
  for (const char* shard : {"shard-1.json", "shard-2.json"}) {
    for (const report::Result& result : results(shard)) {
      EXPECT_EQ(std::ranges::count(all, result), 1) << result.subject << ' ' << result.variant;
    }
  }
}

}  // namespace
}  // namespace poolproof::tests
