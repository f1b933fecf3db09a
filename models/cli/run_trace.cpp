#include "cli/run_trace.hpp"

#include <fmt/core.h>

#include <stdexcept>

#include "cli/run_build.hpp"
#include "frontends/testkit/schedule.hpp"

namespace poolproof::cli {
namespace {

namespace fs = std::filesystem;

/// The file of the same name, with this in place of ".trace.json".
fs::path beside(fs::path trace, const char* extension) {
  return trace.replace_extension().replace_extension(extension);
}

/// Never a bare name, which would be looked for on the PATH.
std::string program_beside(const fs::path& trace) {
  return beside(trace.has_parent_path() ? trace : "." / trace, ".program");
}

std::string schedule_of(const checker::Trace& trace) {
  return check::detail::to_word({check::detail::whole_program, trace.property, trace.choices});
}

}  // namespace

Paths possible_program_traces(const fs::path& folder, std::string_view name) {
  Paths paths;
  for (const char* family : compiler_families) {
    for (const char* property :
         {"assertion", "crash", "data-race", "deadlock", "exception", "leak"}) {
      const fs::path trace = report::trace_path(folder, name, family, {}, property);
      paths.insert(paths.end(), {trace, beside(trace, ".html"), program_beside(trace)});
    }
  }
  return paths;
}

fs::path save_program_trace(report::TraceFile file, const fs::path& program,
                            const fs::path& folder) {
  for (checker::Event& event : file.trace.events) {
    if (!event.file.empty()) event.file = fs::absolute(event.file);
  }
  fs::path trace = report::save_trace(std::move(file), folder);
  const report::TraceFile saved =
      parse_file(trace, report::largest_trace_bytes, report::parse_trace);
  write_file(beside(trace, ".html"), report::to_html(saved, "`pool-check run` found these steps."));

  const fs::path copy = program_beside(trace);
  std::error_code error;
  remove(copy, error);  // A debugger may still be running the last one.
  if (!copy_file(program, copy, error)) refuse_file(copy, error.message());
  return trace;
}

std::string directions_to(const report::TraceFile& file, const fs::path& trace) {
  std::string command = check::detail::shell_word(program_beside(trace));
  for (const std::string& argument : file.program->arguments) {
    command += ' ' + check::detail::shell_word(argument);
  }
  return fmt::format("  Trace: {}\n  Page: {}\n\n{}", printable(trace.string()),
                     printable(beside(trace, ".html").string()),
                     check::detail::replay_instructions(file.program->environment,
                                                        schedule_of(file.trace), command));
}

checker::Trace replay_program(const report::TraceFile& file, const fs::path& trace) {
  Command program{{program_beside(trace)}, {{"POOLPROOF_REPLAY", schedule_of(file.trace)}}};
  if (!fs::exists(program.words.front())) {
    throw std::runtime_error(fmt::format("its program, {}, is missing", program.words.front()));
  }
  const auto& [arguments, environment] = *file.program;
  program.words.insert(program.words.end(), arguments.begin(), arguments.end());
  // The file can set these variables and no others, and none comes from the caller.
  for (const check::detail::Setting& setting : check::detail::all_settings()) {
    const auto stored = environment.find(setting.variable);
    program.environment[setting.variable] = stored != environment.end() ? stored->second : "";
  }
  check::Result result = ask_program(std::move(program), Budget());
  if (result.verdict == check::Verdict::violated) return std::move(result.trace);
  throw std::runtime_error("its program does not follow the choices");
}

}  // namespace poolproof::cli
