#include "report/trace_file.hpp"

#include <fmt/format.h>

#include <fstream>
#include <set>

#include "pool/findings/match.hpp"
#include "pool/scenario/property.hpp"
#include "pool/scenario/validate.hpp"
#include "report/json.hpp"
#include "report/page_parts.hpp"
#include "support/files.hpp"
#include "support/table.hpp"

namespace poolproof::report {
namespace {

constexpr std::array<std::string_view, 3> phase_names{"setup", "explored", "closing"};

void event_members(auto& event, auto member) {
  member("thread", event.thread);
  member("text", event.text);
  member("file", event.file);
  member("line", event.line);
  member("phase", event.phase, phase_names);
  member("eventful", event.eventful);
  member("preempts", event.preempts);
  member("state", event.state);
}

void head_members(auto& file, auto member) {
  member("name", file.name);
  member("variant", file.variant);
  member("without", file.without);
  member("property", file.trace.property);
  member("message", file.trace.message);
  member("preemptions", file.trace.preemptions);
  member("scenario", file.scenario);
}

void invocation_members(auto& invocation, auto member) {
  member("arguments", invocation.arguments);
  member("environment", invocation.environment);
}

checker::Event to_event(const json::Input& object, const std::vector<checker::Event>& earlier) {
  checker::Event event;
  event_members(event, json::Reader{object});
  // The first traces had neither of these. In them, the thread that is left is the one before.
  if (event.preempts && !earlier.empty() && earlier.back().thread != event.thread) {
    event.preempted = earlier.back().thread;
  }
  event.preempted = object.value("preempted", event.preempted);
  event.repeats = object.value("repeats", false);
  return event;
}

TraceFile to_trace_file(const json::Input& root) {
  TraceFile file;
  for (const json::Input& choice : json::list(root.at("choices"))) {
    file.trace.choices.push_back(json::integer<std::int32_t>(choice));
  }
  std::set<std::string> threads;
  for (const json::Input& object : json::list(root.at("events"))) {
    file.trace.events.push_back(to_event(object, file.trace.events));
    threads.insert(file.trace.events.back().thread);
    if (threads.size() > most_trace_threads) {
      throw BadInput(fmt::format("it has more than the limit of {} threads", most_trace_threads));
    }
  }
  head_members(file, json::Reader{root});
  file.engine = root.value("engine", file.engine);  // The first traces had neither.
  file.planted = root.value("planted", file.planted);
  root.at("sources").get_to(file.sources);
  json::build_members(file.build, json::Reader{root.at("build")});
  if (root.contains("program")) {
    invocation_members(file.program.emplace(), json::Reader{root.at("program")});
  }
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

const findings::Finding* finding_of(const TraceFile& file) try {
  if (file.program || file.planted != "none") return nullptr;
  return findings::match(file.trace, scenario::tune({file.variant}, file.without).at(0).variant);
} catch (const BadInput&) {
  return nullptr;  // Another build's trace may name a variant that this one lacks.
}

std::string attribution(const TraceFile& file, std::size_t width) {
  if (file.program) return "";
  const findings::Finding* const known = finding_of(file);
  if (known == nullptr) return "  It matches no known finding.\n";
  return wrapped(fmt::format("Finding: {}. {}.", known->id, known->effect), width, "  ") +
         wrapped(fmt::format("Workaround: {}", known->workaround), width, "  ");
}

std::string counterexample(const TraceFile& file, Steps steps, std::size_t width) {
  const checker::Trace& trace = file.trace;
  std::string heading =
      fmt::format("{} on {}: {}{}, {}", file.name, variant_label(file.variant, file.without),
                  counted(trace.preemptions, "preemption"), trace.preemptions > 0 ? " (*)" : "",
                  counted(trace.events.size(), "step"));
  if (file.engine != "native") heading += ", by " + file.engine;
  if (file.planted != "none") heading += fmt::format(", with {} planted", file.planted);
  const std::size_t folded = trace.events.size() - eventful_steps(trace).size();
  if (steps == Steps::eventful && folded > 0) {
    heading += fmt::format(" ({} folded; --all-steps shows them)", folded);
  }
  return wrapped(heading, width) + '\n' + counterexample(trace, steps, width) +
         attribution(file, width);
}

std::string to_json(const TraceFile& file) {
  json::Json head{{"format", json::format_number}};
  head_members(file, json::Writer{head});
  head["engine"] = file.engine;
  head["planted"] = file.planted;
  json::build_members(file.build, json::Writer{head["build"]});
  if (file.program) invocation_members(*file.program, json::Writer{head["program"]});
  head["choices"] = file.trace.choices;
  head["sources"] = file.sources;
  // One line for each member and each event, so that two traces can be compared with diff.
  std::string out = "{\n";
  for (const auto& [key, value] : head.items()) {
    out += fmt::format("  \"{}\": {},\n", key, json::dump(value, -1));
  }
  std::vector<std::string> events;
  for (const checker::Event& event : file.trace.events) {
    json::Json object;
    event_members(event, json::Writer{object});
    if (event.preempts) object["preempted"] = event.preempted;
    if (event.repeats) object["repeats"] = true;
    events.push_back(json::dump(object, -1));
  }
  return out + fmt::format("  \"events\": [\n    {}\n  ]\n}}\n", fmt::join(events, ",\n    "));
}

std::string to_html(const TraceFile& file, std::string_view outcome, std::string_view up) {
  json::Json view{{"variant", variant_label(file.variant, file.without)},
                  {"eventful", eventful_steps(file.trace)},
                  {"outcome", outcome},
                  {"up", up}};
  if (const findings::Finding* const known = finding_of(file)) {
    view["finding"] = {{"id", known->id},
                       {"effect", known->effect},
                       {"condition", known->condition},
                       {"workaround", known->workaround}};
  }
  std::string page(page_before_data);
  // Only a "<" can end the element that holds the data, and JSON has them only inside strings.
  for (const char c : fmt::format("[{}, {}]", to_json(file), json::dump(view, -1))) {
    page += c == '<' ? std::string_view("\\u003c") : std::string_view(&c, 1);
  }
  return page.append(page_after_data);
}

TraceFile parse_trace(std::string_view text) { return json::parse(text, "trace", to_trace_file); }

std::filesystem::path trace_path(const std::filesystem::path& folder, std::string_view name,
                                 std::string_view variant, const std::vector<std::string>& without,
                                 std::string_view property) {
  const std::string label = variant_stem(variant, without);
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
