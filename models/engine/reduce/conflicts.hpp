// Learns which steps conflict with other threads' steps, and so which may be run as one.
//
// A step is an operation and the code after it, up to the next. Steps are classed by their site,
// and a site is taken to be free of conflicts until one is seen.
//
// Invariant: traits are only ever raised, and a pass that merged steps on the strength of one that
// is raised later is stale, and must be repeated. docs/checker.md argues why a pass that stays
// fresh has missed nothing.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "engine/reduce/uses.hpp"
#include "engine/semantics/footprint.hpp"

namespace poolproof::checker::detail {

/// Where a step starts, on what, and under which locks.
struct SiteKey {
  static constexpr std::uint8_t nameless = max_threads + 1;  ///< A thread that may be any.
  static constexpr ThreadSet all_others = ~ThreadSet{0};

  std::uint64_t where;
  Held held;        ///< Both before and after the operation.
  ThreadSet apart;  ///< Threads whose every step comes before this one, or every step after.
  Offset object;
  std::uint16_t depth;
  Action action;
  std::uint8_t thread;
  std::uint32_t birth;  ///< As in ThreadRecord.
  Mover mover;

  using Words = std::array<std::uint64_t, 5>;

  /// Every step compares keys, and this is faster than a field at a time.
  bool operator==(const SiteKey& other) const {
    const auto one = std::bit_cast<Words>(*this);
    const auto two = std::bit_cast<Words>(other);
    return ((one[0] ^ two[0]) | (one[1] ^ two[1]) | (one[2] ^ two[2]) | (one[3] ^ two[3]) |
            (one[4] ^ two[4])) == 0;
  }
};

enum class Merging : std::uint8_t {
  local_steps,   ///< Only steps with no conflict. This keeps the cost of every schedule.
  transactions,  ///< Also a lock, one racing step and the unlocks after it. This does not.
};

class Conflicts {
 public:
  /// What is known of a class of steps.
  struct Traits {
    bool contends = false;  ///< It may block another thread's step, or be blocked by one.
    bool races = false;     ///< It does not commute with some step of another thread.
    bool lags = false;   ///< It cannot be brought forward. It can be put off, unless it observes.
    bool waits = false;  ///< Another thread's step can tell that its thread has come to it.
    bool relied_on = false;  ///< This pass has merged steps because of the others.

    bool holds_back() const { return races || lags; }
  };

  struct Access {
    Offset object;
    Use use;
    bool at_home = false;  ///< Two such are by one thread, or to different objects. See Roles.

    bool operator==(const Access&) const = default;
  };

  struct Site {
    SiteKey key;
    Traits* traits;  ///< Shared by all sites at one place in the code, so lessons carry over.
    Site* successor = nullptr;  ///< The site that its thread last came to next.
    std::vector<Access> accesses;
    Uses uses;  ///< Those accesses again.
    bool counts_down = false;
  };

  Conflicts();

  void begin_pass(Merging merging);
  bool stale() const { return stale_; }

  /// A site that was not known before has no accesses yet.
  Site& site(const SiteKey& key);

  /// The same, but faster if the thread is still at `last`, or has gone on as it did before.
  Site& site_after(Site* last, const SiteKey& key) {
    if (last == nullptr) return site(key);
    if (last->successor != nullptr && last->successor->key == key) return *last->successor;
    if (last->key == key) return *last;
    last->successor = &site(key);
    return *last->successor;
  }

  void record(Site& site, Access access) {
    for (const Access& known : site.accesses) {
      if (known == access) return;
    }
    record_new(site, access);
  }
  void conflict_with_all(Site& site);

  /// It is by a predicate of model::await.
  void record_awaited(Access access) { record(sites_.front(), access); }

  /// The search has chosen a step at `site`.
  void begin(Site& site);

  /// Whether the same thread's next step, which is not blocked, may follow with no choice between.
  bool extend(Site& next);

  /// No step is in progress, or the one that is cannot be reordered.
  void end() { current_ = nullptr; }

  /// The site of the step in progress, or null.
  Site* current() const { return current_; }

  // These describe the step in progress.
  void use(Access access);
  void observe();
  void depend_on_everything();

  /// What the steps since it was last cleared have used. The caller may add to it.
  Uses& uses() { return uses_; }

  /// What a forked process has learned, as values that it can send.
  struct Lesson {
    SiteKey key;
    Traits traits;
    std::vector<Access> accesses;
  };
  struct Lessons {
    Traits everything;
    std::vector<Lesson> sites;
    bool stale = false;
  };
  Lessons lessons() const;
  void absorb(const Lessons& lessons);

 private:
  /// How far a transaction has come: it may still lock, may still race, or may only unlock.
  enum class Stage : std::uint8_t { fresh, locked, committed };

  struct User {
    Site* site;
    Access access;
  };

  void raise(Traits& traits, bool Traits::* trait);
  void absorb(Traits& traits, Traits learned);
  void record_new(Site& site, Access access);
  Site& add_site(const SiteKey& key);
  Site*& slot_for(const SiteKey& key);
  bool fits_transaction(const Site& next);

  std::deque<Site> sites_;  ///< The first stands for all predicates of model::await.
  std::vector<Site*> index_;
  std::map<std::tuple<std::uint64_t, std::uint16_t, Action>, Traits> places_;
  std::unordered_map<Offset, std::vector<User>> users_;
  Traits everything_;  ///< If this races, nothing is merged.
  bool stale_ = false;

  Merging merging_ = Merging::local_steps;
  Site* current_ = nullptr;
  Stage stage_ = Stage::fresh;
  int length_ = 0;
  Uses uses_;
};

}  // namespace poolproof::checker::detail
