// One search or replay, as far as it is not Relacy's: what was found, the limits, and the words.
//
// Whatever allocates is defined in session.cpp, because inside/ calls it and may not allocate.
#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include <poolproof/checker/search.hpp>

#include "stock/calls.hpp"

namespace poolproof::stock {

inline constexpr int most_threads = 32;

/// What the runtime knows of the execution in progress, and Relacy does not.
struct Execution {
  struct Awaited {
    bool (*ready)(const void*) = nullptr;
    const void* argument = nullptr;
  };

  checker::Phase phase = checker::Phase::explored;
  int running = 0;
  Where place;  ///< Of the latest operation to begin.
  int threads = 1;
  Threads unfinished = 1;
  Threads awaiting = 0;
  std::array<Awaited, most_threads> awaited{};
  bool awaits_rest = false;
  std::optional<int> due;  ///< The thread whose time-out has been offered and taken.
  int time_outs = 0;
  int preemptions = 0;
  bool just_preempted = false;
  std::optional<int> preempted;  ///< The thread that could have gone on then, if one could.
  std::uint32_t objects = 0;
  bool lacks_slot = false;  ///< It was given up, to be run again with more thread slots.
};

/// One run of a scheduler, from its first execution to its last.
struct Pass {
  enum class Kind : std::uint8_t { bounded, random, scripted };

  Kind kind = Kind::bounded;
  int bound = 0;
  std::uint64_t seed = 0;
  std::uint64_t runs = 1;  ///< Unless it is bounded.
};

class Session {
 public:
  /// Becomes the current() one.
  Session(const checker::Program& program, checker::Limits limits, bool stop_at_first);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  static Session& current() { return *current_; }

  /// Makes it a replay, which is narrated and ends when that property is violated.
  void follow(const checker::Choices& script, const std::string& property);

  /// Says whether the pass came to its end. Throws checker::BadProgram. It is in inside/run.cpp.
  bool run(const Pass& pass);

  // From inside/.
  void begin_execution();
  void run_main() const;
  bool end_execution();  ///< Says whether there may be another.
  void record(std::int32_t choice);
  std::optional<std::int32_t> next_in_script();
  void tell(const checker::Operation& operation) {
    if (is_replay()) narrate(operation);
  }
  void name_thread(std::string_view name);
  void record_outcome(std::string_view outcome);
  bool violate(std::string_view property, std::string_view message);  ///< Whether a replay is done.
  void fail(std::string_view property, std::string_view message);     ///< At the latest operation.
  void hit_limit(std::string_view limit);
  void refuse(std::string_view message);
  void throw_if_refused() const;

  [[nodiscard]] bool is_replay() const { return script_ != nullptr; }
  [[nodiscard]] double seconds() const;

  Execution execution;
  checker::SearchResult result;  ///< Its traces have events only after a replay.
  checker::Progress progress;
  int most_preemptions = 0;  ///< In any one execution.

 private:
  void narrate(const checker::Operation& operation);
  [[nodiscard]] checker::Event event_at(Where where, std::string text) const;
  void check_limits();

  static inline Session* current_ = nullptr;

  const checker::Program& program_;
  const checker::Limits limits_;
  const bool stop_at_first_;
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  const std::size_t bytes_at_start_;
  double next_report_ = 0;
  std::optional<std::string> refusal_;
  checker::Choices choices_;

  // For a replay.
  const checker::Choices* script_ = nullptr;
  std::string wanted_;
  std::unique_ptr<checker::Observer> narrator_;
  std::array<std::string, most_threads> names_;
  std::vector<checker::Event> events_;
};

}  // namespace poolproof::stock
