// A report to and from JSON.
#include <algorithm>

#include "report/formats.hpp"
#include "report/json_reading.hpp"

namespace poolproof::report {
namespace {

using json::Input;
using json::Json;

void add_fields(Json& object, const Fields& fields) {
  for (const auto& [key, field] : fields) {
    const auto convert = []<class T>(const T& value) {
      if constexpr (std::is_same_v<T, std::monostate>) {
        return Json(nullptr);
      } else {
        return Json(value);
      }
    };
    object.emplace(key, std::visit(convert, field));
  }
}

Field field_of(const Input& value) {
  if (value.is_null()) return {};
  if (value.is_boolean()) return value.get<bool>();
  if (value.is_number_unsigned()) return value.get<std::uint64_t>();
  if (value.is_number_integer()) return value.get<std::int64_t>();
  if (value.is_number()) return value.get<double>();
  if (value.is_string()) return value.get<std::string>();
  return value.get<std::vector<std::string>>();
}

/// The members of `object` that `known` does not have.
Fields other_fields(const Input& object, const Json& known) {
  Fields fields;
  for (const auto& [key, value] : object.items()) {
    if (!known.contains(key)) fields.emplace(key, field_of(value));
  }
  return fields;
}

Json from_result(const Result& result, const std::string& subject) {
  Json object{{subject, result.subject},
              {"variant", result.variant},
              {"without", result.without},
              {"verdict", name_of(result.verdict)},
              {"status", status_names.at(static_cast<std::size_t>(status_of(result)))},
              {"violated", result.violated},
              {"bound", result.bound ? Json(*result.bound) : Json(nullptr)},
              {"complete", result.complete},
              {"executions", result.executions},
              {"seconds", result.seconds},
              {"traces", result.traces},
              {"coverage", result.coverage},
              {"note", result.note},
              {"details", result.details}};
  add_fields(object, result.extra);
  return object;
}

Result to_result(const Input& object, const std::string& subject) {
  Result result;
  object.at(subject).get_to(result.subject);
  object.at("variant").get_to(result.variant);
  object.at("without").get_to(result.without);
  result.verdict = json::named<Verdict>(object.at("verdict"), verdict_names);
  result.status = json::named<Status>(object.at("status"), status_names);
  object.at("violated").get_to(result.violated);
  if (!object.at("bound").is_null()) result.bound = json::integer<int>(object.at("bound"));
  object.at("complete").get_to(result.complete);
  result.executions = json::integer<std::uint64_t>(object.at("executions"));
  object.at("seconds").get_to(result.seconds);
  object.at("traces").get_to(result.traces);
  object.at("coverage").get_to(result.coverage);
  object.at("note").get_to(result.note);
  object.at("details").get_to(result.details);
  result.extra = other_fields(object, from_result({}, subject));
  return result;
}

Json from_report(const Report& report) {
  Json root{{"format", json::format_number},
            {"program", report.program},
            {"subject", report.subject},
            {"build", json::from_build(report.build)},
            {"exit_status", static_cast<int>(status_of(report))},
            {"shard", nullptr},
            {"errors", report.errors},
            {"results", Json::array()}};
  if (const auto& shard = report.shard) {
    root["shard"] = {{"index", shard->index}, {"count", shard->count}, {"plan", shard->plan}};
  }
  for (const Result& result : report.results) {
    root["results"].push_back(from_result(result, report.subject));
  }
  add_fields(root, report.extra);
  return root;
}

Report to_report(const Input& root) {
  Report report;
  const auto& results = json::list(root.at("results"));
  root.at("program").get_to(report.program);
  root.at("subject").get_to(report.subject);
  report.build = json::to_build(root.at("build"));
  if (const Input& shard = root.at("shard"); !shard.is_null()) {
    report.shard = {json::integer<int>(shard.at("index")), json::integer<int>(shard.at("count")),
                    shard.at("plan").get<std::string>()};
  }
  root.at("errors").get_to(report.errors);
  for (const Input& result : results) report.results.push_back(to_result(result, report.subject));
  report.extra = other_fields(root, from_report({}));
  return report;
}

}  // namespace

std::string to_json(const Report& report) { return json::dump(from_report(report), 2) + '\n'; }

Report parse_report(std::string_view text) { return json::parse(text, "report", to_report); }

}  // namespace poolproof::report
