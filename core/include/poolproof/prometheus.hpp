// Pools' figures in Prometheus's text format, version 0.0.4.
//
//   response.body = poolproof::prometheus_text({{"requests", pool, &timings}, {"mail", other}});
#pragma once

#include <array>
#include <charconv>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <poolproof/timings.hpp>

namespace poolproof {

/// One pool's figures at one moment. Its name becomes the label `pool`.
/// @check{Prometheus.GroupsEachMetricsLinesAndEscapesNames}
struct Reading {
  Reading(std::string its_name, const ThreadPool& pool, const Timings* timings = nullptr)
      : name(std::move(its_name)),
        core(pool.core_size()),
        most(pool.max_size()),
        stats(pool.stats()),
        metrics(pool.metrics()) {
    if (timings == nullptr) return;
    queue_wait = timings->queue_wait();
    run_time = timings->run_time();
  }

  std::string name;
  std::int64_t core;
  std::int64_t most;
  Stats stats;
  Metrics metrics;
  std::optional<Histogram> queue_wait;
  std::optional<Histogram> run_time;
};

namespace detail {

/// The format wants all the lines of one metric together, whatever their pools.
class Exposition {
 public:
  explicit Exposition(const std::vector<Reading>& readings) : readings_(readings) {}

  void add(std::string_view name, std::string_view help, std::int64_t (*value)(const Reading&)) {
    begin(name, name.ends_with("_total") ? "counter" : "gauge", help);
    for (const Reading& pool : readings_) line("", pool, "", std::to_string(value(pool)));
  }

  void add(std::string_view name, std::string_view help,
           std::optional<Histogram> Reading::* field) {
    begin(name, "histogram", help);
    for (const Reading& pool : readings_) {
      if (const std::optional<Histogram>& histogram = pool.*field) add(pool, *histogram);
    }
  }

  std::string text;

 private:
  void add(const Reading& pool, const Histogram& histogram) {
    std::int64_t so_far = 0;
    for (std::size_t place = 0; place < histogram.buckets.size(); ++place) {
      const bool is_last = place == Histogram::bounds.size();
      const std::string bound = is_last ? "+Inf" : seconds(Histogram::bounds[place]);
      so_far += histogram.buckets[place];
      line("_bucket", pool, ",le=\"" + bound + '"', std::to_string(so_far));
    }
    line("_sum", pool, "", seconds(histogram.sum));
    line("_count", pool, "", std::to_string(so_far));
  }

  /// The heading waits for the first line, so a metric that no pool has is left out.
  void begin(std::string_view name, std::string_view type, std::string_view help) {
    name_ = "poolproof_" + std::string(name);
    heading_ = "# HELP " + name_ + ' ' + std::string(help) + '\n';
    heading_ += "# TYPE " + name_ + ' ' + std::string(type) + '\n';
  }

  void line(const char* suffix, const Reading& pool, const std::string& labels,
            const std::string& value) {
    text += std::exchange(heading_, {});
    text += name_ + suffix + "{pool=\"" + escaped(pool.name) + '"' + labels + "} " + value + '\n';
  }

  static std::string escaped(std::string_view label) {
    std::string result;
    for (const char letter : label) {
      if (letter == '\\' || letter == '"' || letter == '\n') result += '\\';
      result += letter == '\n' ? 'n' : letter;
    }
    return result;
  }

  /// Whatever the locale.
  static std::string seconds(std::chrono::duration<double> length) {
    std::array<char, 32> digits{};
    return {digits.data(), std::to_chars(digits.data(), &digits.back(), length.count()).ptr};
  }

  const std::vector<Reading>& readings_;
  std::string name_;
  std::string heading_;
};

}  // namespace detail

/// The pools' names must differ, and be UTF-8.
/// @check{Prometheus.GroupsEachMetricsLinesAndEscapesNames}
inline std::string prometheus_text(const std::vector<Reading>& pools) {
  using Pool = const Reading&;
  detail::Exposition page(pools);
  page.add("threads", "Workers.", [](Pool pool) { return pool.stats.pool_size; });
  page.add("threads_active", "Workers that are starting or running a task.",
           [](Pool pool) { return pool.stats.active; });
  page.add("threads_core", "The core size.", [](Pool pool) { return pool.core; });
  page.add("threads_max", "The most workers allowed.", [](Pool pool) { return pool.most; });
  page.add("threads_started_total", "Threads started.",
           [](Pool pool) { return pool.metrics.threads_started; });
  page.add("threads_retired_total", "Threads that have left.",
           [](Pool pool) { return pool.metrics.threads_retired; });
  page.add("tasks_queued", "Tasks in the queue.", [](Pool pool) { return pool.stats.queued; });
  page.add("tasks_completed_total", "Tasks that workers have ended, in whatever way.",
           [](Pool pool) { return pool.stats.completed; });
  page.add("tasks_failed_total", "Tasks that threw on a worker.",
           [](Pool pool) { return pool.metrics.failed; });
  page.add("tasks_cancelled_total", "Cancelled tasks that the pool has let go.",
           [](Pool pool) { return pool.metrics.cancelled; });
  page.add("tasks_refused_total", "Tasks that the pool refused.",
           [](Pool pool) { return pool.metrics.refused; });
  page.add("tasks_run_by_caller_total", "Tasks that their submitter ran.",
           [](Pool pool) { return pool.metrics.run_by_caller; });
  page.add("tasks_evicted_total", "Queued tasks dropped for newer ones.",
           [](Pool pool) { return pool.metrics.evicted; });
  page.add("queue_wait_seconds", "From a task's submission to its start.", &Reading::queue_wait);
  page.add("run_time_seconds", "From a task's start to its end.", &Reading::run_time);
  return std::move(page.text);
}

}  // namespace poolproof
