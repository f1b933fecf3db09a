// libFuzzer's entry to the readers of steps, scenarios, traces and reports. `ci/deep readers` runs
// it. Each reader must refuse the input with BadInput, or print what it read and read that back.
#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "pool/scenario/format.hpp"
#include "report/formats.hpp"
#include "report/trace_file.hpp"

namespace poolproof {
namespace {

void require(bool holds) {
  if (!holds) std::abort();
}

template <class Read, class Use>
void if_readable(std::string_view text, Read read, Use use) {
  decltype(read(text)) value;
  try {
    value = read(text);
  } catch (const BadInput& refusal) {
    require(printable(refusal.what()) == refusal.what());
    return;
  }
  use(value);
}

void use_step(const scenario::Step& step) {
  require(scenario::parse_step(to_string(step)) == step);
}

void use_scenario(const scenario::Scenario& read) {
  require(scenario::parse(to_toml(read)) == read);
}

void use_trace(const report::TraceFile& file) {
  require(report::parse_trace(to_json(file)) == file);
  for (const auto steps : {report::Steps::eventful, report::Steps::all}) {
    require(counterexample(file, steps, 80).find('\x1b') == std::string::npos);
  }
  require(to_html(file, "").find("<!--") == std::string::npos);
}

void use_report(const report::Report& read) {
  require(status_of(report::parse_report(to_json(read))) == status_of(read));
  require((to_text(read) + to_markdown(read) + to_junit(read)).find('\x1b') == std::string::npos);
}

void read_every_way(std::string_view text) {
  if (text.starts_with('{')) {
    if_readable(text, report::parse_trace, use_trace);
    if_readable(text, report::parse_report, use_report);
  } else {
    if_readable(text, scenario::parse_step, use_step);
    if_readable(text, [](std::string_view toml) { return scenario::parse(toml); }, use_scenario);
  }
}

}  // namespace
}  // namespace poolproof

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  poolproof::read_every_way({reinterpret_cast<const char*>(data), size});
  return 0;
}
