#include "counterexample/counterexample.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <utility>

#include "support/table.hpp"
#include "support/text.hpp"

namespace poolproof::report {
namespace {

using checker::Event;
using checker::Phase;

constexpr std::size_t margin = 7;  ///< For a step's number and the mark of a preemption.
constexpr std::size_t lane_gap = 2;
constexpr std::size_t narrowest_lane = 8;
constexpr std::size_t widest_text = 200;

std::string cell_text(std::string_view text) {
  return std::string(clip(printable(text), widest_text));
}

/// "  LABEL: queue = late | count = 1", broken between the facts.
std::string state_lines(std::string_view label, const checker::Facts& facts, std::size_t width) {
  std::string out;
  std::string line = fmt::format("  {}: ", label);
  const std::size_t indent = line.size();
  for (const auto& [name, value] : facts) {
    const std::string fact = printable(name + " = " + (value.empty() ? "none" : value));
    if (line.size() > indent) {
      const bool fits = display_width(line + " | " + fact) <= width;
      if (fits) line += " | ";
      if (!fits) out += std::exchange(line, std::string(indent, ' ')) + '\n';
    }
    line += fact;
  }
  return facts.empty() ? "" : out + line + '\n';
}

/// The columns. A line holds one event, so where the columns are too wide to stand side by side
/// they move closer, and an event's text runs on under its neighbours.
class Lanes {
 public:
  Lanes(const std::vector<Event>& events, const std::vector<std::size_t>& shown,
        std::size_t width) {
    std::size_t places = 0;
    for (const std::size_t index : shown) {
      const Event& event = events[index];
      if (index_of(event) == lanes_.size()) lanes_.push_back({event.thread});
      Lane& lane = lanes_[index_of(event)];
      lane.text = std::max(lane.text, display_width(cell_text(event.text)));
      places = std::max(places, display_width(cell_text(place_of(event))));
    }
    for (std::size_t widest = widest_text; widest >= narrowest_lane; --widest) {
      arrange(widest);
      if (end_ + places <= width) break;
    }
  }

  [[nodiscard]] std::string heading() const {
    std::string line = " step";
    for (const Lane& lane : lanes_) {
      pad(line, lane.start);
      line += cell_text(lane.thread);
    }
    return line + '\n';
  }

  [[nodiscard]] std::string row(const Event& event, std::size_t number, char mark) const {
    std::string line = fmt::format("{:>5}{}", number, mark);
    const std::size_t own = index_of(event);
    std::size_t column = line.size();
    for (std::size_t i = 0; i < lanes_.size(); ++i) {
      const std::size_t start = lanes_[i].start;
      if (i != own && column >= start) continue;
      const std::string cell = i == own ? cell_text(event.text) : ":";
      line.append(start - std::min(start, column), ' ');
      line += cell;
      column = std::max(start, column) + display_width(cell);
    }
    if (!event.file.empty()) line.append(end_ - std::min(end_, column), ' ');
    return line + cell_text(place_of(event)) + '\n';
  }

 private:
  struct Lane {
    std::string thread;
    std::size_t text = 0;  ///< The width of its longest event.
    std::size_t start = 0;
  };

  [[nodiscard]] std::size_t index_of(const Event& event) const {
    const std::size_t index =
        std::ranges::find(lanes_, event.thread, &Lane::thread) - lanes_.begin();
    return std::min(index, most_trace_threads - 1);
  }

  void arrange(std::size_t widest) {
    std::size_t start = margin;
    end_ = 0;
    for (Lane& lane : lanes_) {
      const std::size_t name = display_width(cell_text(lane.thread));
      lane.start = start;
      end_ = std::max(end_, start + std::max(name, lane.text) + lane_gap);
      start += std::max(name, std::min(lane.text, widest)) + lane_gap;
    }
  }

  std::vector<Lane> lanes_;
  std::size_t end_ = 0;
};

std::size_t setup_length(const std::vector<Event>& events) {
  const auto after_setup = [](const Event& event) { return event.phase != Phase::setup; };
  return std::ranges::find_if(events, after_setup) - events.begin();
}

std::string rows_of(const std::vector<Event>& events, const std::vector<std::size_t>& shown,
                    std::size_t width) {
  constexpr std::array<std::string_view, 3> phase_titles{"setup", "the threads start",
                                                         "closing: the pool is shut down"};
  const Lanes lanes(events, shown, width);
  std::string out = lanes.heading();
  Phase phase = Phase::explored;
  bool repeats = false;
  for (const std::size_t index : shown) {
    const Event& event = events[index];
    if (std::exchange(phase, event.phase) != event.phase) {
      out += fmt::format("{:{}}-- {} --\n", "", margin,
                         phase_titles.at(static_cast<std::size_t>(phase)));
    }
    if (!std::exchange(repeats, event.repeats) && event.repeats) {
      out += fmt::format("{:{}}-- from here, the steps repeat for ever --\n", "", margin);
    }
    out += lanes.row(event, index + 1, event.preempts ? '*' : ' ');
  }
  return out;
}

/// "  * Step 4 preempts client. Step 9 preempts worker 1."
std::string preemption_lines(const std::vector<Event>& events, std::size_t width) {
  std::string text;
  for (std::size_t i = 0; i < events.size(); ++i) {
    if (events[i].preempted.empty()) continue;
    text += fmt::format(" Step {} preempts {}.", i + 1, cell_text(events[i].preempted));
  }
  return text.empty() ? "" : wrapped('*' + text, width, "  ");
}

/// The X of "reads X = 1" or of "sets X = 1", which is how a pool's trace words its fields.
std::string_view field_after(std::string_view verb, std::string_view text) {
  const std::size_t end = text.find(" = ");
  if (!text.starts_with(verb) || end == std::string_view::npos || end < verb.size()) return {};
  return text.substr(verb.size(), end - verb.size());
}

/// A race is decided by the reads on either side of another thread's write, even if they found
/// nothing new: each thread's last before it, and its first after it.
void show_racing_reads(const std::vector<Event>& events, std::size_t from,
                       std::vector<bool>& shows) {
  struct Field {
    std::map<std::string_view, std::size_t> latest_reads;  ///< By thread, since the last write.
    std::string_view writer;
  };
  std::map<std::string_view, Field> fields;
  for (std::size_t i = from; i < events.size(); ++i) {
    const Event& event = events[i];
    if (const auto read = field_after("reads ", event.text); !read.empty()) {
      Field& field = fields[read];
      const bool is_first = field.latest_reads.insert_or_assign(event.thread, i).second;
      if (is_first && !field.writer.empty() && field.writer != event.thread) shows[i] = true;
    } else if (const auto set = field_after("sets ", event.text); !set.empty() && event.eventful) {
      for (const auto& [reader, at] : fields[set].latest_reads) {
        if (reader != event.thread) shows[at] = true;
      }
      fields[set] = {.writer = event.thread};
    }
  }
}

}  // namespace

std::string place_of(const checker::Event& event) { return short_place(event.file, event.line); }

std::vector<std::size_t> eventful_steps(const checker::Trace& trace) {
  const std::vector<Event>& events = trace.events;
  const std::size_t setup = setup_length(events);
  const bool cycle_is_quiet = std::ranges::none_of(
      events, [](const Event& event) { return event.repeats && event.eventful; });
  std::vector<bool> shows(events.size());
  show_racing_reads(events, setup, shows);
  std::vector<std::size_t> shown;
  for (std::size_t i = setup < events.size() ? setup : 0; i < events.size(); ++i) {
    const Event& event = events[i];
    if (shows[i] || event.eventful || event.preempts || (event.repeats && cycle_is_quiet) ||
        i + 1 == events.size()) {
      shown.push_back(i);
    }
  }
  return shown;
}

std::string counterexample(const checker::Trace& trace, Steps steps, std::size_t width) {
  const std::vector<Event>& events = trace.events;
  std::vector<std::size_t> shown(events.size());
  std::iota(shown.begin(), shown.end(), 0);
  if (steps == Steps::eventful) shown = eventful_steps(trace);

  std::string out;
  if (const std::size_t setup = setup_length(events); setup > 0 && shown.front() >= setup) {
    out += state_lines("After setup", events[setup - 1].state, width);
    if (!out.empty()) out += '\n';
  }
  if (!events.empty()) {
    out += rows_of(events, shown, width) + '\n';
    out += preemption_lines(events, width);
    out += state_lines("At the end", events.back().state, width);
  }
  return out + conclusion(trace, width);
}

std::string conclusion(const checker::Trace& trace, std::size_t width) {
  return wrapped(fmt::format("{} is violated: {}", trace.property, trace.message), width, "  ");
}

}  // namespace poolproof::report
