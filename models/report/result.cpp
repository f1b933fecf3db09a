#include "report/result.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace poolproof::report {

void Report::add_unsaved(const BadInput& error) {
  add_error(fmt::format("{}; choose another folder with --out", error.what()));
}

void add_search_fields(Result& result, std::string_view engine, std::string_view memory_model,
                       std::uint64_t states) {
  result.extra["engine"] = std::string(engine);
  result.extra["memory_model"] = std::string(memory_model);
  result.extra["states"] = states;
  result.extra["findings"] = std::vector<std::string>();
}

std::vector<std::string> findings_in(const Result& result) {
  const auto field = result.extra.find("findings");
  if (field == result.extra.end()) return {};
  const auto* const ids = std::get_if<std::vector<std::string>>(&field->second);
  return ids != nullptr ? *ids : std::vector<std::string>();
}

std::string variant_label(std::string_view variant, const std::vector<std::string>& without) {
  if (without.empty()) return std::string(variant);
  return fmt::format("{} without {}", variant, fmt::join(without, ", "));
}

std::string variant_stem(std::string_view variant, const std::vector<std::string>& without) {
  std::string stem(variant);
  for (const std::string& repair : without) stem += "-without-" + repair;
  return stem;
}

Status status_of(const Result& result) {
  const bool open = result.verdict == Verdict::inconclusive && result.status == Status::expected;
  return open ? Status::undecided : result.status;
}

Status status_of(const Report& report) {
  if (!report.errors.empty()) return Status::bad_input;
  for (const Status status : {Status::bad_input, Status::unexpected, Status::undecided}) {
    const auto has_status = [&](const Result& result) { return status_of(result) == status; };
    if (std::ranges::any_of(report.results, has_status)) return status;
  }
  return Status::expected;
}

}  // namespace poolproof::report
