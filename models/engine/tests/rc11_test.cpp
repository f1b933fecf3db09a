// The weak memory model against its axioms. Pass --gtest_random_seed=N for other programs.
#include <array>
#include <random>
#include <sstream>

#include "axioms.hpp"
#include "support.hpp"

namespace poolproof::checker::test {
namespace {

using Kind = Access::Kind;
using enum std::memory_order;

constexpr std::string_view kind_letters = "RWXACcF";
constexpr std::array<std::pair<std::string_view, std::memory_order>, 5> order_names{
    {{"rlx", relaxed}, {"acq", acquire}, {"rel", release}, {"ar", acq_rel}, {"sc", seq_cst}}};

/// From "Wx.rel Fsc | Rx.acq". The stores write 1, 2 and so on, and a compare expects 0.
Threads parse_threads(const std::string& text) {
  Threads threads(1);
  int value = 0;
  std::istringstream words(text);
  for (std::string word; words >> word;) {
    if (word == "|") {
      threads.emplace_back();
      continue;
    }
    Access& access = threads.back().emplace_back(Access{Kind(kind_letters.find(word[0]))});
    if (access.kind != Kind::fence) access.location = int(std::string_view("xyzw").find(word[1]));
    if (access.kind != Kind::fence && access.kind != Kind::load) access.value = ++value;
    for (const auto& [name, order] : order_names) {
      if (word.ends_with(name)) access.order = order;
    }
  }
  return threads;
}

std::string text_of(const Threads& threads) {
  const auto name_of = [](std::memory_order order) {
    return std::ranges::find(order_names, order, [](auto& each) { return each.second; })->first;
  };
  std::ostringstream text;
  for (const std::vector<Access>& thread : threads) {
    for (const Access& access : thread) {
      text << kind_letters[int(access.kind)] << "xyzw"[access.location] << '.'
           << name_of(access.order);
      if (access.kind >= Kind::compare && access.kind != Kind::fence) {
        text << '(' << access.expected << ',' << name_of(access.failure) << ')';
      }
      text << ' ';
    }
    text << "| ";
  }
  return text.str();
}

/// Returns twice what it has read, plus 1 for a compare that failed.
int perform_access(const Access& access, Atomic<int>& atomic) {
  int expected = access.expected;
  switch (access.kind) {
    case Kind::load:
      return 2 * atomic.load(access.order);
    case Kind::exchange:
      return 2 * atomic.exchange(access.value, access.order);
    case Kind::add:
      return 2 * atomic.fetch_add(access.value, access.order);
    case Kind::store:
      atomic.store(access.value, access.order);
      return -1;
    case Kind::fence:
      fence(access.order);
      return -1;
    default:
      const bool succeeded =
          access.kind == Kind::compare
              ? atomic.compare_exchange_strong(expected, access.value, access.order, access.failure)
              : atomic.compare_exchange_weak(expected, access.value, access.order, access.failure);
      return 2 * expected + (succeeded ? 0 : 1);
  }
}

/// A search is quickest if the threads are neither started nor joined while it chooses.
enum class Main : std::uint8_t { takes_part, stands_by };

Program program_of(const Threads& threads, Main main = Main::takes_part) {
  return {[&threads, main] {
    if (main == Main::stands_by) model::enter(Phase::setup);
    std::array<Atomic<int>, most_locations> atomics;
    std::array<std::array<int, 8>, 4> seen{};
    std::array<Thread, 4> running;
    for (std::size_t each = 0; each < threads.size(); ++each) {
      running[each] = Thread([&, each] {
        for (std::size_t at = 0; at < threads[each].size(); ++at) {
          seen[each][at] = perform_access(threads[each][at], atomics[threads[each][at].location]);
        }
      });
    }
    if (main == Main::stands_by) {
      model::enter(Phase::explored);
      model::await_rest();
      model::enter(Phase::closing);
    }
    std::string outcome;
    for (std::size_t each = 0; each < threads.size(); ++each) running[each].join();
    for (std::size_t each = 0; each < threads.size(); ++each) {
      for (const int value : std::span(seen[each]).first(threads[each].size())) {
        if (value >= 0) outcome += std::to_string(value / 2) + (value % 2 == 1 ? "! " : " ");
      }
    }
    outcome += '|';
    for (const Atomic<int>& atomic : atomics)
      outcome += ' ' + std::to_string(main == Main::stands_by ? atomic.peek() : atomic.load());
    model::record_outcome(outcome);
  }};
}

Names outcomes_by_search(const Threads& threads, Main main, const Names& disabled = {}) {
  const SearchResult result =
      explore(program_of(threads, main), {.bound = no_bound, .disabled = disabled});
  EXPECT_TRUE(result.complete && !result.forgot_stores && !result.rationed_stores);
  return result.outcomes;
}

/// Most programs are a ring, in which each thread starts at the location where the last one ended.
/// Few others have an outcome that only the order of seq_cst operations rules out.
class WeakInventor {
 public:
  explicit WeakInventor(std::uint32_t seed) : random_(seed) {}

  Threads invent() {
    Threads threads(below(8) == 0 ? 4 : 2 + below(2));
    const bool is_ring = below(4) != 0;
    int left =
        7 - 2 * int(threads.size()) + int(threads.size() == 4);  // Beyond two for each thread.
    int location = 0;
    for (std::vector<Access>& thread : threads) {
      const bool is_last = &thread == &threads.back();
      thread.push_back(access_to(is_ring ? location : below(2)));
      for (int more = below(3); more > 0 && left > 0; --more, --left) {
        thread.push_back(access_to(below(2) == 0 ? location : below(3)));
      }
      if (below(8) < fence_odds_)
        thread.insert(thread.begin() + 1 + below(thread.size()), some_fence());
      if (is_ring && !is_last && below(5) == 0) continue;
      location = is_last ? 0 : (location + 1) % (2 + below(2));
      thread.push_back(access_to(is_ring ? location : below(2)));
    }
    return threads;
  }

 private:
  int below(std::size_t count) { return int(random_() % count); }

  std::memory_order order_from(std::initializer_list<std::memory_order> weak) {
    return below(8) < strength_ ? seq_cst : weak.begin()[below(weak.size())];
  }

  Access some_fence() {
    return {Kind::fence, 0, below(2) == 0 ? seq_cst : order_from({acquire, release, acq_rel})};
  }

  Access access_to(int location) {
    const int draw = below(20);
    if (draw < 8) return {Kind::load, location, order_from({relaxed, acquire})};
    if (draw < 16) return {Kind::store, location, order_from({relaxed, release}), ++values_};
    const std::memory_order order = order_from({relaxed, acquire, release, acq_rel});
    const std::memory_order failure = order == seq_cst ? order_from({relaxed, acquire})
                                      : below(2) == 0  ? relaxed
                                                       : acquire;
    ++values_;
    return {Kind(draw - 14), location, order, values_, below(2) * below(values_ + 1), failure};
  }

  std::mt19937 random_;
  int strength_ = 1 + 2 * below(4);
  int fence_odds_ = 3 * below(3);
  int values_ = 0;
};

constexpr std::uint32_t weak_programs = 10'000;
constexpr std::uint32_t weak_batches = 4;

class Rc11Programs : public testing::TestWithParam<std::uint32_t> {};

TEST_P(Rc11Programs, HaveJustTheOutcomesThatTheAxiomsAllow) {
  const std::uint32_t first = weak_programs * GTEST_FLAG_GET(random_seed);
  for (std::uint32_t index = GetParam(); index < weak_programs; index += weak_batches) {
    const Threads threads = WeakInventor(first + index).invent();
    const Names disabled = index % 41 == 0 ? Names{"habits", "local-steps"} : Names();
    ASSERT_EQ(
        outcomes_by_search(threads, index % 17 == 0 ? Main::takes_part : Main::stands_by, disabled),
        outcomes_by_axioms(threads))
        << text_of(threads);
  }
}

INSTANTIATE_TEST_SUITE_P(, Rc11Programs, testing::Range(0U, weak_batches));

struct Shape {
  const char* name;
  const char* outcome;  ///< How one starts.
  const char* allowed;
  const char* forbidden;
};

constexpr auto shapes = std::to_array<Shape>({
    {"MP", "2 0 |", "Wx.rlx Wy.rlx | Ry.acq Rx.rlx", "Wx.rlx Wy.rel | Ry.acq Rx.rlx"},
    {"MP with fences", "2 0 |", "Wx.rlx Frel Wy.rlx | Ry.rlx Frel Rx.rlx",
     "Wx.rlx Frel Wy.rlx | Ry.rlx Facq Rx.rlx"},
    {"MP on seq_cst data", "2 0 |", "Wx.sc Wy.rlx | Ry.rlx Rx.sc", "Wx.sc Wy.rel | Ry.acq Rx.sc"},
    {"SB", "0 0 |", "Wx.sc Ry.acq | Wy.sc Rx.sc", "Wx.sc Ry.sc | Wy.sc Rx.sc"},
    {"SB with fences", "0 0 |", "Wx.rlx Far Ry.rlx | Wy.rlx Fsc Rx.rlx",
     "Wx.rlx Fsc Ry.rlx | Wy.rlx Fsc Rx.rlx"},
    {"SB with a fence and seq_cst", "0 0 |", "Wx.rlx Fsc Ry.rlx | Wy.rel Rx.sc",
     "Wx.rlx Fsc Ry.rlx | Wy.sc Rx.sc"},
    {"SB of three", "0 0 0 |", "Wx.sc Ry.sc | Wy.sc Rz.sc | Wz.rel Rx.sc",
     "Wx.sc Ry.sc | Wy.sc Rz.sc | Wz.sc Rx.sc"},
    {"SB that reads its own", "1 0 2 0 |", "Wx.rel Rx.sc Ry.sc | Wy.rel Ry.sc Rx.sc",
     "Wx.sc Rx.sc Ry.sc | Wy.sc Ry.sc Rx.sc"},
    {"2+2W", "| 1 3", "Wx.rel Wy.rel | Wy.rel Wx.rel", "Wx.sc Wy.sc | Wy.sc Wx.sc"},
    {"2+2W with fences", "| 1 3", "Wx.rlx Far Wy.rlx | Wy.rlx Fsc Wx.rlx",
     "Wx.rlx Fsc Wy.rlx | Wy.rlx Fsc Wx.rlx"},
    {"R", "0 | 1 3", "Wx.sc Wy.sc | Wy.rel Rx.sc", "Wx.sc Wy.sc | Wy.sc Rx.sc"},
    {"S", "2 | 1 2", "Wx.rlx Wy.rlx | Ry.acq Wx.rlx", "Wx.rlx Wy.rel | Ry.acq Wx.rlx"},
    {"WRC", "1 2 0 |", "Wx.rlx | Rx.rlx Wy.rlx | Ry.acq Rx.rlx",
     "Wx.rlx | Rx.rlx Wy.rel | Ry.acq Rx.rlx"},
    {"ISA2", "2 3 0 |", "Wx.rlx Wy.rel | Ry.rlx Wz.rel | Rz.acq Rx.rlx",
     "Wx.rlx Wy.rel | Ry.acq Wz.rel | Rz.acq Rx.rlx"},
    {"IRIW", "1 0 2 0 |", "Wx.sc | Wy.sc | Rx.acq Ry.sc | Ry.acq Rx.sc",
     "Wx.sc | Wy.sc | Rx.sc Ry.sc | Ry.sc Rx.sc"},
    {"IRIW with fences", "1 0 2 0 |", "Wx.rlx | Wy.rlx | Rx.rlx Far Ry.rlx | Ry.rlx Fsc Rx.rlx",
     "Wx.rlx | Wy.rlx | Rx.rlx Fsc Ry.rlx | Ry.rlx Fsc Rx.rlx"},
    {"RWC", "1 0 0 |", "Wx.rlx | Rx.rlx Far Ry.rlx | Wy.rlx Fsc Rx.rlx",
     "Wx.rlx | Rx.rlx Fsc Ry.rlx | Wy.rlx Fsc Rx.rlx"},
    {"RWC with seq_cst, in one order", "1 4 0 2 0 |",
     "Wx.rlx | Rx.rlx Fsc Wz.rlx Rw.rlx Ry.rlx | Rz.rlx Wy.sc Rx.sc Ww.rlx",
     "Wx.rel | Rx.rlx Fsc Wz.rlx Rw.rlx Ry.rlx | Rz.rlx Wy.sc Rx.sc Ww.rlx"},
    {"W+RWC", "2 0 0 |", "Wx.rlx Wz.rlx | Rz.acq Fsc Ry.rlx | Wy.rlx Fsc Rx.rlx",
     "Wx.rlx Wz.rel | Rz.acq Fsc Ry.rlx | Wy.rlx Fsc Rx.rlx"},
    {"Z6.U", "2 0 | 1 4", "Wx.sc Wy.rel | Xy.sc | Wy.sc Rx.sc",
     "Wx.sc Wy.sc | Xy.sc | Wy.sc Rx.sc"},
    {"seq_cst through hb", "2 0 0 |", "Wx.sc Wx.rel | Rx.acq Ry.sc | Wy.sc Rx.sc",
     "Wx.sc Wz.rel | Rz.acq Ry.sc | Wy.sc Rx.sc"},
    {"seq_cst through hb at one location", "2 0 0 |", "Wx.sc Wx.rlx | Rx.sc Rz.sc | Wz.sc Rx.sc",
     "Wx.sc Wx.rel | Rx.sc Rz.sc | Wz.sc Rx.sc"},
    {"the same by way of another", "1 3 2 0 0 |",
     "Wx.sc | Rx.rlx Wx.rlx Wy.rel | Ry.acq Rx.sc Rz.sc | Wz.sc Rx.sc",
     "Wx.sc | Rx.acq Wx.rlx Wy.rel | Ry.acq Rx.sc Rz.sc | Wz.sc Rx.sc"},
    {"a release sequence", "2 5 0 |", "Wx.rlx Wy.rlx | Ay.rlx | Ry.acq Rx.rlx",
     "Wx.rlx Wy.rel | Ay.rlx | Ry.acq Rx.rlx"},
    {"a store ends a release sequence", "3 0 |", "Wx.rlx Wy.rel Wy.rlx | Ry.acq Rx.rlx",
     "Wx.rlx Wy.rlx Wy.rel | Ry.acq Rx.rlx"},
    {"CoRR", "1 0 |", "Wx.rlx | Rx.rlx Ry.rlx", "Wx.rlx | Rx.rlx Rx.rlx"},
    {"CoWR", "0 |", "Wx.rlx Ry.rlx | Wx.rlx", "Wx.rlx Rx.rlx | Wx.rlx"},
    {"atomicity", "0 0 |", "Rx.rlx Wx.rlx | Rx.rlx Wx.rlx", "Ax.rlx | Ax.rlx"},
    {"a spurious failure", "0! |", "cx.rlx", "Cx.rlx"},
    {"LB, which RC11 leaves out", "2 1 |", "Wy.rlx Rx.rlx | Wx.rlx Ry.rlx",
     "Rx.rlx Wy.rlx | Ry.rlx Wx.rlx"},
});

TEST(Rc11, AllowsAndForbidsTheClassicShapes) {
  for (const Shape& shape : shapes) {
    for (const char* const text : {shape.allowed, shape.forbidden}) {
      const Threads threads = parse_threads(text);
      const Names found = outcomes_by_search(threads, Main::takes_part);
      const auto is_it = [&](const std::string& outcome) {
        return outcome.starts_with(shape.outcome);
      };
      EXPECT_EQ(std::ranges::any_of(found, is_it), text == shape.allowed)
          << shape.name << ": " << text;
      EXPECT_EQ(found, outcomes_by_axioms(threads)) << shape.name << ": " << text;
    }
  }
}

TEST(Rc11, SamplesFindEveryOutcomeOfSmallProgramsAndNoOther) {
  for (const Shape& shape : std::span(shapes).first(6)) {
    for (const char* const text : {shape.allowed, shape.forbidden}) {
      const Threads threads = parse_threads(text);
      const SearchResult some =
          sample(program_of(threads), {.scheduler = Scheduler::random, .runs = 1000});
      EXPECT_EQ(some.outcomes, outcomes_by_axioms(threads)) << text;
    }
  }
}

}  // namespace
}  // namespace poolproof::checker::test
