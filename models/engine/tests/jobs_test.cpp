// One search in several processes.
#include <csignal>

#include "alone.hpp"
#include "engine/search/by_states/path.hpp"
#include "engine/search/pass.hpp"
#include "engine/search/report.hpp"
#include "helper.hpp"
#include "support.hpp"

namespace poolproof::checker::test {
namespace {

SearchResult with_jobs(const Body& body, int jobs, std::optional<int> bound = no_bound) {
  return explore({body}, {.bound = bound, .jobs = jobs});
}

TEST(Jobs, DoNotChangeTheAnswer) {
  for (const std::optional<int> bound : {std::optional(6), no_bound}) {
    const Body body = with_helper_doing([] { model::record_outcome("far"); });
    const SearchResult alone = with_jobs(body, 1, bound);
    SearchResult together = with_jobs(body, 3, bound);
    EXPECT_EQ(together.outcomes.erase("far"), 1);
    EXPECT_TRUE(alone.complete && together.complete);
    EXPECT_EQ(together.outcomes, alone.outcomes);
    EXPECT_EQ(violated(together), Names{});
  }
}

// Only a helper meets the violation. The replay, which alone makes a narrator, meets it again if it
// is given a whole schedule.
TEST(Jobs, BringBackAViolationWithItsSchedule) {
  for (const std::optional<int> bound : {std::optional(6), no_bound}) {
    bool replaying = false;
    const Program program{[&, body = with_helper_doing([] { require(false); })] {
                            body();
                            require(!replaying);
                          },
                          [&] {
                            replaying = true;
                            return nullptr;
                          }};
    EXPECT_EQ(violated(explore(program, {.bound = bound})), Names{});
    const SearchResult result =
        explore(program, {.bound = bound, .stop_at_first = true, .jobs = 2});
    ASSERT_EQ(violated(result), Names{"assertion"});
    EXPECT_GT(result.violations.front().events.size(), 3 * many_rounds);
  }
}

// With no conflicts to learn, no pass is repeated, and so the count does not depend on timing.
TEST(Jobs, VisitEveryStateOnce) {
  const auto states = [](int jobs) {
    const SearchResult result =
        explore({with_helper_doing([] {})},
                {.bound = no_bound, .disabled = {"local-steps", "sets"}, .jobs = jobs});
    EXPECT_TRUE(result.complete);
    return result.states;
  };
  EXPECT_EQ(states(4), states(1));  // Only a later fork finds a batch of states half used.
}

TEST(Jobs, ShareAPassBySets) {
  const Program program{with_helper_doing([] { model::record_outcome("far"); }, Turn::every)};
  std::optional<Names> together = by_sets(program, {.jobs = 2});
  ASSERT_TRUE(together);
  EXPECT_EQ(together->erase("far"), 1);
  EXPECT_EQ(together, by_sets(program, {}));
}

TEST(Jobs, CoverNothingBySetsIfAHelperFails) {
  const std::vector<Body> failures{[] { require(false); }, [] { model::refuse("no"); },
                                   [] { const std::vector<char> big(4 << 20U); },
                                   [] { raise(SIGKILL); }};
  for (const Body& failure : failures) {
    EXPECT_EQ(by_sets({with_helper_doing(failure, Turn::every)}, {.jobs = 2}), std::nullopt);
  }
}

TEST(Jobs, DivideTheUntriedMoves) {
  const auto half = [](int which) {
    detail::Path path{
        .frames = {{.next = 1, .end = 2, .acyclic = true}, {.next = 2, .end = 5, .acyclic = true}},
        .moves = {{0}, {1}, {2}, {3}, {4}}};
    path.keep_half(which);
    std::string kept;
    for (const detail::Path::Frame& frame : path.frames) {
      for (auto index = frame.next; index < frame.end; ++index) {
        kept += std::to_string(path.moves[index].thread);
      }
      kept += frame.acyclic ? " whole;" : ";";
    }
    return kept;
  };
  EXPECT_EQ(half(0), "1 whole;3;");
  EXPECT_EQ(half(1), ";24;");
}

TEST(Jobs, ReportsComeBackWhole) {
  const std::string not_utf8("\xff\0", 2);
  detail::Report sent{.findings = {.outcomes = {not_utf8}, .limit = "a", .weaker_orders = true},
                      .lessons = {.everything = {.races = true}, .stale = true},
                      .exhausted = "b",
                      .refusal = "c",
                      .bound_mattered = true};
  sent.findings.add("assertion", "", {3, -1, 4}, 2);
  sent.lessons.sites.push_back({{.where = ~0ULL}, {.relied_on = true}, {{64, detail::Use::write}}});
  sent.findings.counted_spin = {5};
  sent.findings.forgot_stores = true;
  sent.findings.habits.learn(64, {.loaders = 3});
  sent.suspects = {{6}, {{.standing = {.thread = 7}}}};
  std::vector<detail::Report> received;
  detail::decode_reports(detail::encode_report({}) + encode_report(sent),
                         [&](const detail::Report& report) { received.push_back(report); });
  ASSERT_EQ(received.size(), 2);
  const auto fields = [](const detail::Report& report) {
    const auto& [findings, lessons, exhausted, refusal, bound_mattered, suspects] = report;
    const auto& [key, traits, accesses] = lessons.sites.at(0);
    return std::tuple(
        findings.violations, findings.outcomes, findings.limit, findings.weaker_orders,
        lessons.everything.races, lessons.stale, key, traits.relied_on, accesses, exhausted,
        refusal, bound_mattered, findings.counted_spin, findings.forgot_stores,
        findings.habits.uses_of(64).loaders, suspects.lowest_shared, suspects.users.at(0).standing);
  };
  EXPECT_EQ(fields(received[1]), fields(sent));
}

TEST(Jobs, RepeatAPassThatAHelperFoundStale) {
  const auto sees_the_middle = [] {
    Atomic<int> value;
    race(
        [&] {
          value.store(1);
          value.store(2);
        },
        [&] {
          model::pause();  // So that the stores have been merged before the load is known of.
          value.load();
        });
  };
  const Body observes = model::observe;
  for (const auto& [run_pass, lesson] : {std::pair(&detail::run_state_pass, Body(sees_the_middle)),
                                         std::pair(&detail::run_set_pass, observes)}) {
    const Program program{with_helper_doing(lesson)};
    SearchOptions options;
    detail::Search search{program, options};
    const detail::PassPlan plan{.satisfied = [] { return false; }};
    while (run_pass(search, plan) == detail::PassEnd::stale) continue;
    options.jobs = 2;
    EXPECT_EQ(run_pass(search, plan), detail::PassEnd::stale);
  }
}

TEST(Jobs, FindAConflictThatNeitherSawAlone) {
  using detail::Conflicts;
  constexpr detail::Offset object = 1024;
  const detail::SiteKey read{.where = 1, .thread = 1, .birth = 1};
  Conflicts helper;
  helper.begin(helper.site({.where = 2, .thread = 1, .birth = 1}));
  ASSERT_TRUE(helper.extend(helper.site(read)));
  helper.use({object, detail::Use::read});

  const auto is_stale_after = [&](const detail::SiteKey& site, const auto& step) {
    Conflicts first;
    first.begin(first.site(site));
    step(first);
    first.absorb(helper.lessons());
    return first.stale();
  };
  const detail::SiteKey other{.where = 3, .thread = 2, .birth = 2};
  EXPECT_FALSE(
      is_stale_after(other, [&](Conflicts& own) { own.use({object, detail::Use::read}); }));
  EXPECT_TRUE(
      is_stale_after(other, [&](Conflicts& own) { own.use({object, detail::Use::write}); }));
  EXPECT_TRUE(is_stale_after(read, [](Conflicts& own) { own.observe(); }));
  EXPECT_TRUE(is_stale_after(read, [&](Conflicts& own) {
    own.use({2 * object, detail::Use::write});
    own.begin(own.site(other));
    own.use({2 * object, detail::Use::write});
  }));
}

TEST(Jobs, AreIncompleteIfAHelperMeetsALimit) {
  const auto fills_its_heap = [] { const std::vector<char> big(4 << 20U); };
  const SearchResult result = with_jobs(with_helper_doing(fills_its_heap), 2);
  EXPECT_FALSE(result.complete);
  EXPECT_EQ(result.limit, "the limit on a thread's heap");
}

TEST(Jobs, BringBackARefusal) {
  EXPECT_THROW(with_jobs(with_helper_doing([] { model::refuse("no"); }), 2), BadProgram);
}

TEST(Jobs, AreIncompleteIfAProcessDies) {
  const SearchResult result = with_jobs(with_helper_doing([] { raise(SIGKILL); }), 2);
  EXPECT_FALSE(result.complete);
  EXPECT_EQ(result.limit, "the death of a worker process");
}

}  // namespace
}  // namespace poolproof::checker::test
