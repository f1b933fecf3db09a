// A report to and from JSON.

#include "report/json.hpp"
#include "report/formats.hpp"

namespace poolproof::report {
namespace {

using json::Input;
using json::Json;

void add_fields(Json& object, const Fields& fields) {
  for (const auto& [key, field] : fields) {
    object.emplace(key, std::visit([](const auto& value) { return Json(value); }, field));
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

void result_members(auto& result, const std::string& subject, auto member) {
  member(subject, result.subject);
  member("variant", result.variant);
  member("without", result.without);
  member("verdict", result.verdict, verdict_names);
  member("status", result.status, status_names);
  member("violated", result.violated);
  member("bound", result.bound);
  member("complete", result.complete);
  member("executions", result.executions);
  member("seconds", result.seconds);
  member("traces", result.traces);
  member("coverage", result.coverage);
  member("note", result.note);
  member("details", result.details);
}

void shard_members(auto& shard, auto member) {
  member("index", shard.index);
  member("count", shard.count);
  member("plan", shard.plan);
}

Json from_result(Result result, const std::string& subject) {
  Json object;
  result.status = status_of(result);
  result_members(result, subject, json::Writer{object});
  add_fields(object, result.extra);
  return object;
}

Json from_report(const Report& report) {
  Json root{{"format", json::format_number},
            {"program", report.program},
            {"subject", report.subject},
            {"build", nullptr},
            {"exit_status", static_cast<int>(status_of(report))},
            {"shard", nullptr},
            {"errors", report.errors},
            {"results", Json::array()}};
  json::build_members(report.build, json::Writer{root["build"]});
  if (report.shard) shard_members(*report.shard, json::Writer{root["shard"]});
  for (const Result& result : report.results) {
    root["results"].push_back(from_result(result, report.subject));
  }
  if (report.pools) {
    Json& pools = root["pools"] = Json::array();
    for (const Fields& pool : *report.pools) add_fields(pools.emplace_back(), pool);
  }
  add_fields(root, report.extra);
  return root;
}

Report to_report(const Input& root) {
  Report report;
  const auto& results = json::list(root.at("results"));
  root.at("program").get_to(report.program);
  root.at("subject").get_to(report.subject);
  json::build_members(report.build, json::Reader{root.at("build")});
  if (const Input& shard = root.at("shard"); !shard.is_null()) {
    shard_members(report.shard.emplace(), json::Reader{shard});
  }
  root.at("errors").get_to(report.errors);
  for (const Input& object : results) {
    Result& result = report.results.emplace_back();
    result_members(result, report.subject, json::Reader{object});
    result.extra = other_fields(object, from_result({}, report.subject));
  }
  if (root.contains("pools")) {
    std::vector<Fields>& pools = report.pools.emplace();
    for (const Input& pool : json::list(root.at("pools"))) pools.push_back(other_fields(pool, {}));
  }
  report.extra = other_fields(root, from_report({.pools = report.pools}));
  return report;
}

}  // namespace

std::string to_json(const Report& report) { return json::dump(from_report(report), 2) + '\n'; }

Report parse_report(std::string_view text) { return json::parse(text, "report", to_report); }

}  // namespace poolproof::report
