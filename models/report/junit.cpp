// A report as JUnit XML.
#include <fmt/core.h>

#include "report/formats.hpp"
#include "support/table.hpp"

namespace poolproof::report {
namespace {

std::string test_case(std::string_view group, std::string_view name, double seconds,
                      std::string_view body) {
  return fmt::format(
      "    <testcase classname=\"{}\" name=\"{}\" time=\"{:.3f}\">\n      {}\n    </testcase>\n",
      markup_text(group), markup_text(name), seconds, body);
}

std::string complaint(std::string_view tag, std::string_view type, std::string_view message,
                      std::string_view details) {
  return fmt::format(R"(<{0} type="{1}" message="{2}">{3}</{0}>)", tag, type, markup_text(message),
                     markup_text(details));
}

}  // namespace

std::string to_junit(const Report& report) {
  std::string cases;
  std::size_t failures = 0;
  std::size_t errors = report.errors.size();
  double seconds = 0;
  for (const Result& result : report.results) {
    const Status status = status_of(result);
    std::string body;
    if (status == Status::expected) {
      body = fmt::format("<system-out>{}</system-out>",
                         markup_text(describe(result) + '\n' + result.details));
    } else {
      const bool failed = status == Status::unexpected;
      ++(failed ? failures : errors);
      body = complaint(failed ? "failure" : "error", name_of(result.verdict), describe(result),
                       result.details);
    }
    cases += test_case(result.subject, variant_label(result.variant, result.without),
                       result.seconds, body);
    seconds += result.seconds;
  }
  for (const std::string& error : report.errors) {
    cases += test_case("bad input", error, 0, complaint("error", "bad-input", error, ""));
  }
  return fmt::format(
      R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites {0}>
  <testsuite {0}>
{1}  </testsuite>
</testsuites>
)",
      fmt::format(R"(name="{}" tests="{}" failures="{}" errors="{}" time="{:.3f}")",
                  markup_text(report.program), report.results.size() + report.errors.size(),
                  failures, errors, seconds),
      cases);
}

}  // namespace poolproof::report
