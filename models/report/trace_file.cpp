#include "report/trace_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <set>

#include "pool/scenario/property.hpp"
#include "report/json_reading.hpp"
#include "report/output.hpp"
#include "report/result.hpp"
#include "support/table.hpp"

namespace poolproof::report {
namespace {

constexpr std::array<std::string_view, 3> phase_names{"setup", "explored", "closing"};

json::Json from_event(const checker::Event& event) {
  return {{"thread", event.thread},
          {"text", event.text},
          {"file", event.file},
          {"line", event.line},
          {"phase", phase_names.at(static_cast<std::size_t>(event.phase))},
          {"eventful", event.eventful},
          {"preempts", event.preempts},
          {"state", event.state}};
}

checker::Event to_event(const json::Input& object) {
  checker::Event event;
  object.at("thread").get_to(event.thread);
  object.at("text").get_to(event.text);
  object.at("file").get_to(event.file);
  event.line = json::integer<int>(object.at("line"));
  event.phase = json::named<checker::Phase>(object.at("phase"), phase_names);
  object.at("eventful").get_to(event.eventful);
  object.at("preempts").get_to(event.preempts);
  object.at("state").get_to(event.state);
  return event;
}

TraceFile to_trace_file(const json::Input& root) {
  TraceFile file;
  for (const json::Input& choice : json::list(root.at("choices"))) {
    file.trace.choices.push_back(json::integer<std::int32_t>(choice));
  }
  std::set<std::string> threads;
  for (const json::Input& event : json::list(root.at("events"))) {
    threads.insert(file.trace.events.emplace_back(to_event(event)).thread);
    if (threads.size() > most_trace_threads) {
      throw BadInput(fmt::format("it has more than the limit of {} threads", most_trace_threads));
    }
  }
  root.at("name").get_to(file.name);
  root.at("scenario").get_to(file.scenario);
  root.at("variant").get_to(file.variant);
  root.at("without").get_to(file.without);
  root.at("property").get_to(file.trace.property);
  root.at("message").get_to(file.trace.message);
  file.trace.preemptions = json::integer<int>(root.at("preemptions"));
  root.at("sources").get_to(file.sources);
  file.build = json::to_build(root.at("build"));
  return file;
}

std::filesystem::path source_of(const checker::Event& event) {
  return (std::filesystem::path(build_folder()) / event.file).lexically_normal();
}

/// From the project's folder, or the bare name of a file outside it.
std::string portable_path(const std::filesystem::path& source) {
  const std::filesystem::path inside = source.lexically_relative(source_folder());
  return inside.empty() || *inside.begin() == ".." ? source.filename() : inside;
}

/// Adds the event's line of code and its neighbours, if the code is at hand.
void add_source(const checker::Event& event, std::map<std::string, std::string>& sources) {
  constexpr int neighbours = 2;
  std::ifstream in(source_of(event));
  checker::Event at{.file = event.file, .line = 1};
  for (std::string text; at.line <= event.line + neighbours && std::getline(in, text); ++at.line) {
    if (at.line >= event.line - neighbours) sources.emplace(place_of(at), text);
  }
}

/// Two scenarios of one stem are named by their paths, which must stay apart in one folder.
std::string file_stem(std::string_view name) {
  std::string stem;
  for (const char c : name) {
    const bool kept = c != '/' && c != '%' && (c != '.' || !stem.empty());
    stem += kept ? std::string(1, c) : fmt::format("%{:02X}", int{c});
  }
  return stem;
}

}  // namespace

std::string counterexample(const TraceFile& file, Steps steps, std::size_t width) {
  const checker::Trace& trace = file.trace;
  std::string heading =
      fmt::format("{} on {}: {}{}, {}", file.name, variant_label(file.variant, file.without),
                  counted(trace.preemptions, "preemption"), trace.preemptions > 0 ? " (*)" : "",
                  counted(trace.events.size(), "step"));
  const std::size_t folded = trace.events.size() - eventful_steps(trace).size();
  if (steps == Steps::eventful && folded > 0) {
    heading += fmt::format(" ({} folded; --all-steps shows them)", folded);
  }
  return wrapped(heading, width) + '\n' + counterexample(trace, steps, width);
}

std::string to_json(const TraceFile& file) {
  const json::Json head{{"format", json::format_number},
                        {"name", file.name},
                        {"variant", file.variant},
                        {"without", file.without},
                        {"property", file.trace.property},
                        {"message", file.trace.message},
                        {"preemptions", file.trace.preemptions},
                        {"scenario", file.scenario},
                        {"build", json::from_build(file.build)},
                        {"choices", file.trace.choices},
                        {"sources", file.sources}};
  // One line for each member and each event, so that two traces can be compared with diff.
  std::string out = "{\n";
  for (const auto& [key, value] : head.items()) {
    out += fmt::format("  \"{}\": {},\n", key, json::dump(value, -1));
  }
  std::vector<std::string> events(file.trace.events.size());
  std::ranges::transform(file.trace.events, events.begin(),
                         [](const auto& event) { return json::dump(from_event(event), -1); });
  return out + fmt::format("  \"events\": [\n    {}\n  ]\n}}\n", fmt::join(events, ",\n    "));
}

TraceFile parse_trace(std::string_view text) { return json::parse(text, "trace", to_trace_file); }

std::filesystem::path trace_path(const std::filesystem::path& folder, std::string_view name,
                                 std::string_view variant, const std::vector<std::string>& without,
                                 std::string_view property) {
  std::string label(variant);
  for (const std::string& repair : without) label += "-without-" + repair;
  return folder / fmt::format("{}.{}.{}.trace.json", file_stem(name), label, property);
}

std::vector<std::string_view> trace_properties() {
  std::set<std::string_view> properties{"exception", "crash"};
  properties.insert(scenario::property::all.begin(), scenario::property::all.end());
  return {properties.begin(), properties.end()};
}

std::filesystem::path save_trace(TraceFile file, const std::filesystem::path& folder) {
  for (checker::Event& event : file.trace.events) {
    if (event.file.empty()) continue;
    add_source(event, file.sources);
    event.file = portable_path(source_of(event));
  }
  std::filesystem::path path =
      trace_path(folder, file.name, file.variant, file.without, file.trace.property);
  write_file(path, to_json(file));
  return path;
}

}  // namespace poolproof::report
