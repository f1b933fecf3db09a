// What a run of any of the programs found, as plain data.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "support/text.hpp"

namespace poolproof::report {

enum class Verdict : std::uint8_t {
  holds,         ///< Every schedule within the stated bound was covered.
  sampled,       ///< No violation in the schedules tried.
  violated,      ///< With a replayable trace for each property.
  inconclusive,  ///< A limit was hit before any violation.
  proved,
};

inline constexpr std::array<std::string_view, 5> verdict_names{"holds", "sampled", "violated",
                                                               "inconclusive", "proved"};

/// How a result compares with what was expected. The values are the programs' exit statuses.
enum class Status : std::uint8_t {
  expected = 0,
  unexpected = 1,  ///< An unexpected violation, or an expected one missing.
  bad_input = 2,   ///< Or a missing tool.
  undecided = 3,   ///< A limit was hit before that could be told.
};

inline constexpr std::array<std::string_view, 4> status_names{"expected", "unexpected", "bad-input",
                                                              "undecided"};

/// A program's own addition to the JSON. The first alternative is null.
using Field = std::variant<std::nullptr_t, bool, std::int64_t, std::uint64_t, double, std::string,
                           std::vector<std::string>>;
using Fields = std::map<std::string, Field>;

/// A result that nobody fills in is inconclusive, never a pass.
struct Result {
  std::string subject;  ///< The scenario or the property.
  std::string variant;
  std::vector<std::string> without;  ///< Repairs switched off.
  Verdict verdict = Verdict::inconclusive;
  Status status = Status::undecided;
  std::vector<std::string> violated;
  std::optional<int> bound;
  bool complete = false;
  std::uint64_t executions = 0;
  double seconds = 0;
  std::vector<std::string> traces;  ///< Paths, in the order of `violated`.
  std::string coverage;             ///< For the summary's last column: "bound 2", "5,000 runs".
  std::string note;                 ///< One line under the summary, such as the limit that was hit.
  std::string details;              ///< Lines for a JUnit failure, such as the counterexamples.
  Fields extra;
  bool operator==(const Result&) const = default;
};

/// One of `count` parts of a run. `index` starts at 1.
struct Shard {
  int index = 1;
  int count = 1;
  std::string plan;  ///< The same for all the parts of one run, and different for another run's.

  bool operator==(const Shard&) const = default;
};

/// Which build of the project this is.
struct Build {
  std::string version;
  std::string commit;   ///< With "-dirty" after local changes, or "unknown" outside a checkout.
  std::string sources;  ///< A digest of the pool's and the checker's code.
  std::map<std::string, std::string> tools;  ///< Versions, by name.

  bool operator==(const Build&) const = default;
};

Build this_build();

/// Where it was compiled. A compiler cache may have made its files' paths relative to the second.
const char* source_folder();
const char* build_folder();

struct Report {
  std::string program;               ///< "pool-check"
  std::string subject = "scenario";  ///< Or "property": the key under which JSON names a subject.
  Build build = this_build();        ///< Add the versions of the tools that the run used.
  std::optional<Shard> shard;
  std::vector<Result> results;
  std::vector<std::string> errors;           ///< Bad input that did not stop the rest of the run.
  std::optional<std::vector<Fields>> pools;  ///< From `advise`.
  Fields extra;

  void add_error(const std::string& error) { add_once(errors, error); }
  /// For a file that could not be written under --out.
  void add_unsaved(const BadInput& error);

  bool operator==(const Report&) const = default;
};

inline std::string_view name_of(Verdict verdict) { return word_for(verdict, verdict_names); }

/// What every search's result says: what ran, under which memory model, and how much it visited.
/// Its `findings` start empty.
void add_search_fields(Result& result, std::string_view engine, std::string_view memory_model,
                       std::uint64_t states);

/// The ids in its `findings`.
std::vector<std::string> findings_in(const Result& result);

/// "tomcat", or "tomcat-hardened without recheck, admit".
std::string variant_label(std::string_view variant, const std::vector<std::string>& without);

/// The same for a file's name: "tomcat-hardened-without-recheck-without-admit".
std::string variant_stem(std::string_view variant, const std::vector<std::string>& without);

/// Bad input comes before an unexpected result, and that before an undecided one. A verdict of
/// `inconclusive` counts as undecided, if its status says nothing worse.
Status status_of(const Result& result);
Status status_of(const Report& report);

}  // namespace poolproof::report
