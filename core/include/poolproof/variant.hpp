// Which upstream pool to behave as, and which of its defects to repair.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace poolproof {

/// What a pool does with a task once its core threads are busy.
enum class Growth : std::uint8_t {
  queue_first,    ///< The JDK: queue it, and grow to max only when the queue is full.
  threads_first,  ///< Tomcat: grow to max, and only then queue.
};

/// One change to the JDK's logic. docs/variants.md says what fails without each.
enum class Repair : std::uint8_t {
  replacement,          ///< A worker that leaves tasks queued is replaced (Tomcat's 65454 fix).
  recheck,              ///< After every enqueue, look again at the run state and the width.
  admit,                ///< A worker that won its count before shutdown still starts.
  exact_count,          ///< The submitted count falls once per task, however the task leaves.
  queue_before_reject,  ///< Try the queue before the rejection policy, not after it.
  confirm_full,         ///< Before a refusal, read the count and max together.
  locked_sizes,         ///< A setter checks and writes under the main lock.
  plain_renewal,        ///< Thread renewal leaves the core size alone.
  grow_on_raise,        ///< Raising max starts workers for the tasks already queued.
  withdraw,             ///< A submission that throws takes its task back out of the queue.
  tidy_after_evict,     ///< Discard-oldest tries to terminate the pool, as remove does.
};

/// The repairs' names on the command line, in the order of the enumeration.
inline constexpr std::array<std::string_view, 11> repair_names{
    "replacement",         "recheck",      "admit",           "exact-count",
    "queue-before-reject", "confirm-full", "locked-sizes",    "plain-renewal",
    "grow-on-raise",       "withdraw",     "tidy-after-evict"};

/// A growth order and a set of repairs, fixed when a pool is made.
/// @check{Repairs.EachOneSwitchedOffAloneIsCaughtByItsScenario}
class Variant {
 public:
  static const Variant jdk;               ///< OpenJDK 17, defects included.
  static const Variant tomcat;            ///< Tomcat 10.1, defects included.
  static const Variant tomcat_pre_65454;  ///< Tomcat without its replacement-worker check.
  static const Variant jdk_hardened;      ///< The JDK's growth order, repaired.
  static const Variant tomcat_hardened;   ///< Tomcat's growth order, repaired.

  constexpr explicit Variant(Growth growth) : growth_(growth) {}

  [[nodiscard]] constexpr bool threads_first() const { return growth_ == Growth::threads_first; }
  [[nodiscard]] constexpr bool has(Repair repair) const { return (repairs_ & bit(repair)) != 0; }

  /// Whether it is one of the three that do just what upstream does.
  /// @check{Options.OnlyUpstreamsThreeVariantsAreFaithful}
  [[nodiscard]] constexpr bool is_faithful() const {
    return (repairs_ & ~(threads_first() ? bit(Repair::replacement) : 0)) == 0;
  }

  template <class... Repairs>
  [[nodiscard]] constexpr Variant with(Repairs... repairs) const {
    Variant result = *this;
    result.repairs_ |= (bit(repairs) | ...);
    return result;
  }

  [[nodiscard]] constexpr Variant without(Repair repair) const {
    Variant result = *this;
    result.repairs_ &= static_cast<std::uint16_t>(~bit(repair));
    return result;
  }

  constexpr bool operator==(const Variant&) const = default;

 private:
  static constexpr std::uint16_t bit(Repair repair) {
    return static_cast<std::uint16_t>(1U << static_cast<unsigned>(repair));
  }

  Growth growth_;
  std::uint16_t repairs_ = 0;
};

inline constexpr Variant Variant::jdk{Growth::queue_first};
inline constexpr Variant Variant::tomcat_pre_65454{Growth::threads_first};
inline constexpr Variant Variant::tomcat = tomcat_pre_65454.with(Repair::replacement);
inline constexpr Variant Variant::jdk_hardened =
    jdk.with(Repair::replacement, Repair::recheck, Repair::admit, Repair::confirm_full,
             Repair::locked_sizes, Repair::withdraw, Repair::tidy_after_evict);
inline constexpr Variant Variant::tomcat_hardened =
    tomcat.with(Repair::recheck, Repair::admit, Repair::exact_count, Repair::queue_before_reject,
                Repair::confirm_full, Repair::locked_sizes, Repair::plain_renewal,
                Repair::grow_on_raise, Repair::withdraw, Repair::tidy_after_evict);

struct NamedVariant {
  std::string_view name;
  Variant variant;
  bool hardened;
};

/// The five variants, under the names that scenario files and commands use.
inline constexpr std::array<NamedVariant, 5> named_variants{{
    {"jdk", Variant::jdk, false},
    {"tomcat-pre-65454", Variant::tomcat_pre_65454, false},
    {"tomcat", Variant::tomcat, false},
    {"jdk-hardened", Variant::jdk_hardened, true},
    {"tomcat-hardened", Variant::tomcat_hardened, true},
}};

}  // namespace poolproof
