// A report for people: as text, and as Markdown.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include <poolproof/variant.hpp>

#include "report/formats.hpp"
#include "support/table.hpp"
#include "support/text.hpp"

namespace poolproof::report {
namespace {

/// What a result amounts to, from the least alarming to the most.
enum class Standing : std::uint8_t { clean, beyond, confirmed, undecided, missing, violated };

Standing standing_of(const Result& result) {
  const bool violated = result.verdict == Verdict::violated;
  switch (status_of(result)) {
    case Status::expected:
      if (violated) return Standing::confirmed;
      return result.note.empty() ? Standing::clean : Standing::beyond;
    case Status::undecided:
      return Standing::undecided;
    default:
      return violated ? Standing::violated : Standing::missing;
  }
}

std::string cell_of(const Result& result) {
  switch (standing_of(result)) {
    case Standing::confirmed:
      // A row that is itself the property needs no other word.
      return result.violated == std::vector{result.subject} ? "violated" : "finding";
    case Standing::undecided:
      return result.verdict == Verdict::violated ? "unfinished" : "inconclusive";
    case Standing::missing:
    case Standing::violated:
      return "UNEXPECTED";
    default:
      return std::string(name_of(result.verdict));
  }
}

std::vector<std::string> columns_of(const Report& report) {
  std::vector<std::string> columns;
  for (const NamedVariant& named : named_variants) {
    if (std::ranges::count(report.results, named.name, &Result::variant) > 0) {
      columns.emplace_back(named.name);
    }
  }
  for (const Result& result : report.results) add_once(columns, result.variant);
  std::erase(columns, "");
  return columns;
}

Row row_of(const std::vector<const Result*>& results, const std::vector<std::string>& columns) {
  Row row{results.front()->subject};
  for (const std::string& variant : columns) {
    const Result* worst = nullptr;
    for (const Result* result : results) {
      if (result->variant != variant) continue;
      if (worst == nullptr || standing_of(*result) > standing_of(*worst)) worst = result;
    }
    row.push_back(worst != nullptr ? cell_of(*worst) : "-");
  }
  std::vector<std::string> coverage;
  for (const Result* result : results) add_once(coverage, result->coverage);
  std::erase(coverage, "");
  row.push_back(fmt::format("{}", fmt::join(coverage, "; ")));
  return row;
}

/// For each variant, how many scenarios were searched, and what those that hold were like. Only
/// an exhaustive search's results say how many clients they had.
std::vector<Row> reach_of(const Report& report) {
  std::vector<Row> rows{{"variant", "scenarios", "hold", "with no bound", "racing clients",
                         "one client", "no client"}};
  bool several = false;
  for (const std::string& variant : columns_of(report)) {
    std::size_t scenarios = 0;
    std::size_t unbounded = 0;
    std::array<std::size_t, 3> by_clients{};
    for (const Result& result : report.results) {
      const auto field = result.extra.find("clients");
      if (result.variant != variant || field == result.extra.end()) continue;
      ++scenarios;
      const auto* const clients = std::get_if<std::uint64_t>(&field->second);
      if (result.verdict != Verdict::holds || clients == nullptr) continue;
      ++by_clients.at(std::min<std::uint64_t>(*clients, 2));
      unbounded += result.bound ? 0 : 1;
    }
    const auto [none, one, racing] = by_clients;
    Row& row = rows.emplace_back(Row{variant});
    for (const std::size_t count : {scenarios, none + one + racing, unbounded, racing, one, none}) {
      row.push_back(std::to_string(count));
    }
    several = several || scenarios > 1;
  }
  return several ? rows : std::vector<Row>();
}

}  // namespace

std::vector<Row> grid_of(const Report& report) {
  const std::vector<std::string> columns = columns_of(report);
  std::vector<std::vector<const Result*>> groups;
  std::map<std::string, std::size_t> group_of;
  std::map<std::string, std::string> labels;
  for (const Result& result : report.results) {
    const auto [entry, is_new] = group_of.emplace(result.subject, groups.size());
    if (is_new) groups.emplace_back();
    groups[entry->second].push_back(&result);
    labels[result.variant] = variant_label(result.variant, result.without);
  }
  std::vector<Row> rows{{report.subject}};
  for (const std::string& variant : columns) rows[0].push_back(labels[variant]);
  const auto says_coverage = [](const Result& result) { return !result.coverage.empty(); };
  rows[0].emplace_back(std::ranges::any_of(report.results, says_coverage) ? "scope" : "");
  for (const auto& group : groups) rows.push_back(row_of(group, columns));
  return rows;
}

std::vector<Section> sections_of(const Report& report) {
  std::vector<Section> sections{{"Notes"},
                                {"Confirmed findings"},
                                {"Undecided, so not passed"},
                                {"Unexpected"},
                                {"Bad input"}};
  for (const Result& result : report.results) {
    const Standing standing = std::min(standing_of(result), Standing::missing);
    if (standing == Standing::clean) continue;
    std::string what = fmt::format("{}", fmt::join(result.violated, ", "));
    if (what == result.subject && !result.note.empty()) what.clear();
    if (!result.note.empty()) what += what.empty() ? result.note : " (" + result.note + ')';
    if (const auto ids = findings_in(result); !ids.empty())
      what += fmt::format(" [{}]", fmt::join(ids, ", "));
    sections[static_cast<std::size_t>(standing) - 1].rows.push_back(
        {result.subject, variant_label(result.variant, result.without), what});
  }
  for (const std::string& error : report.errors) sections.back().rows.push_back({error});
  std::erase_if(sections, [](const Section& section) { return section.rows.empty(); });
  return sections;
}

std::string totals_of(const Report& report) {
  std::map<std::string, std::size_t> counts;
  std::uint64_t executions = 0;
  std::vector<std::string> defects;
  for (const Result& result : report.results) {
    ++counts[cell_of(result)];
    executions += result.executions;
    for (const std::string& id : findings_in(result)) add_once(defects, id);
  }
  std::vector<std::string> parts;
  for (const auto& [cell, count] : counts) {
    parts.push_back(cell == "finding" ? counted(count, "confirmed finding")
                                      : fmt::format("{} {}", count, cell));
  }
  if (!report.errors.empty()) parts.push_back(counted(report.errors.size(), "bad input"));
  if (parts.empty()) parts.emplace_back("nothing to do");
  std::string line =
      fmt::format("{}: {}", conclusion_of(status_of(report)), fmt::join(parts, ", "));
  if (defects.size() > 1) line += fmt::format("; they show {} known defects", defects.size());
  if (executions > 0) line += "; " + counted(executions, "execution");
  if (report.shard) line += fmt::format("; shard {}/{}", report.shard->index, report.shard->count);
  return line + '.';
}

std::string_view conclusion_of(Status status) {
  constexpr std::array<std::string_view, 4> conclusions{"All as expected", "NOT AS EXPECTED",
                                                        "BAD INPUT", "UNDECIDED"};
  return word_for(status, conclusions);
}

std::string describe(const Result& result) {
  std::string line(name_of(result.verdict));
  if (!result.violated.empty()) line += fmt::format(": {}", fmt::join(result.violated, ", "));
  if (!result.coverage.empty()) line += fmt::format(" ({})", result.coverage);
  if (!result.note.empty()) line += "; " + result.note;
  return line;
}

std::string to_text(const Report& report) {
  std::string out = report.results.empty() ? "" : text_table(grid_of(report)) + '\n';
  for (Section& section : sections_of(report)) {
    if (section.title == "Bad input") continue;  // That goes to the error stream.
    for (Row& row : section.rows) row[0].insert(0, "  ");
    out += fmt::format("{}:\n{}\n", section.title, text_table(section.rows));
  }
  if (const std::vector<Row> reach = reach_of(report); !reach.empty()) {
    out += text_table(reach) + '\n';
  }
  return out + totals_of(report) + '\n';
}

std::string to_markdown(const Report& report) {
  std::string out =
      fmt::format("## {}\n\n{}\n", markdown_text(report.program), markdown_text(totals_of(report)));
  if (!report.results.empty()) out += '\n' + markdown_table(grid_of(report));
  if (const std::vector<Row> reach = reach_of(report); !reach.empty()) {
    out += '\n' + markdown_table(reach);
  }
  for (const Section& section : sections_of(report)) {
    out += fmt::format("\n### {}\n\n", section.title);
    for (const Row& row : section.rows) {
      out += fmt::format("- {}\n", markdown_text(fmt::format("{}", fmt::join(row, " · "))));
    }
  }
  for (const Result& result : report.results) {
    if (result.status != Status::unexpected || result.details.empty()) continue;
    // Markdown ends most HTML at a blank line, but not a <pre> that starts its own block.
    out += fmt::format("\n<details><summary>{}</summary>\n\n<pre>\n{}</pre>\n\n</details>\n",
                       markup_text(printable(result.subject + " on " + result.variant)),
                       markup_text(result.details));
  }
  return out + fmt::format("\npoolproof {}, commit {}\n", markdown_text(report.build.version),
                           markdown_text(report.build.commit));
}

}  // namespace poolproof::report
