// Reports as a static site.
//
// Whatever comes from a report or a trace enters a page through text() or prose(). The addresses
// of pages are made of harmless characters only.

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <set>

#include "report/formats.hpp"
#include "report/overview.hpp"
#include "report/page_parts.hpp"
#include "report/trace_file.hpp"
#include "support/files.hpp"
#include "support/table.hpp"

namespace poolproof::report {
namespace {

std::string text(std::string_view words) { return markup_text(printable(words)); }

/// For the project's own sentences, in which backquotes come in pairs and mark code.
std::string prose(std::string_view words) {
  std::string html;
  bool is_code = false;
  for (const char c : text(words)) {
    if (c == '`') is_code = !is_code;
    html += c != '`' ? std::string(1, c) : is_code ? "<code>" : "</code>";
  }
  return html;
}

/// Short enough for a file's name, and the same in an address as on a disk.
std::string harmless(std::string name) {
  constexpr std::size_t longest = 150;
  for (char& c : name) {
    if (std::isalnum(static_cast<unsigned char>(c)) == 0 && c != '.' && c != '-') c = '_';
  }
  return name.substr(0, longest);
}

std::string link(std::string_view address, std::string_view html) {
  return fmt::format("<a href=\"{}\">{}</a>", address, html);
}

/// The cells are HTML already, and the first row is the heading. So is a row of one cell.
std::string table(const std::vector<Row>& rows) {
  std::string html = fmt::format("<div class=\"scroll\" tabindex=\"0\"><table>\n<tr><th>{}\n",
                                 fmt::join(rows.front(), "<th>"));
  for (const Row& row : std::span(rows).subspan(1)) {
    const std::string start =
        row.size() == 1 ? fmt::format("<th colspan=\"{}\">", rows.front().size()) : "<td>";
    html += fmt::format("<tr>{}{}\n", start, fmt::join(row, "<td>"));
  }
  return html + "</table></div>\n";
}

/// A cell of a summary, in the colour of its first word.
std::string verdict(std::string_view cell) {
  const std::string_view word = cell.substr(0, cell.find(' '));
  const bool good = word == "holds" || word == "proved";
  const bool bad = word == "FAILS" || word == "UNEXPECTED";
  return fmt::format("<span class=\"{}\">{}</span>", good ? "good" : bad ? "bad" : "", text(cell));
}

/// Whether each result has that field, with that value if one is given.
bool all_have(const Report& report, const std::string& name, const char* value = nullptr) {
  return !report.results.empty() && std::ranges::all_of(report.results, [&](const Result& result) {
    const auto field = result.extra.find(name);
    if (field == result.extra.end()) return false;
    return value == nullptr || field->second == Field(std::string(value));
  });
}

std::string lists_of(const Report& report, bool (*is_wanted)(std::string_view title)) {
  std::string html;
  for (const Section& section : sections_of(report)) {
    if (!is_wanted(section.title)) continue;
    html += fmt::format("<h3>{}</h3>\n<ul>\n", section.title);
    for (const Row& row : section.rows) {
      html += fmt::format("<li>{}\n", text(fmt::to_string(fmt::join(row, " · "))));
    }
    html += "</ul>\n";
  }
  return html;
}

std::string title_of(const Report& report) {
  return report.program + (all_have(report, "engine", "relacy") ? " on Relacy" : "");
}

struct Counterexample {
  const Result* result;
  std::string address;  ///< Empty if its trace could not be read.
  const findings::Finding* finding = nullptr;
  bool is_planted = false;

  [[nodiscard]] std::string link_as(std::string_view words) const {
    return address.empty() ? text(words) + " (its trace is missing)" : link(address, text(words));
  }
  [[nodiscard]] std::string variant() const {
    return variant_label(result->variant, result->without);
  }
};

class Site {
 public:
  Site(std::span<const Report> reports, std::filesystem::path folder)
      : reports_(reports), folder_(std::move(folder)) {
    // Beside other reports, a planted fault is there to be caught. The claims say whether it was.
    for (const Report& report : reports) {
      if (reports.size() == 1 || !all_have(report, "planted")) show(report);
    }
  }

  void write() {
    for (const Report& report : shown_) {
      for (const Result& result : report.results) {
        const std::size_t count = std::min(result.traces.size(), result.violated.size());
        for (std::size_t i = 0; i < count; ++i) {
          by_property_[result.violated[i]].push_back(write_page(result, result.traces[i]));
        }
      }
    }
    const Build& build = reports_.front().build;
    write_file(site_index(folder_),
               fmt::format("{}{}{}{}{}{}<footer>poolproof {}, commit {}</footer>\n", site_head,
                           totals(), claims(), defects(), counterexamples(), results(),
                           text(build.version), text(build.commit)));
  }

 private:
  /// Reports of one kind share a banner and a table, unless they would share a cell or the label
  /// of a column.
  void show(const Report& report) {
    const auto clashes = [&](const Result& one) {
      return std::ranges::any_of(report.results, [&](const Result& other) {
        return one.variant == other.variant &&
               (one.subject == other.subject || one.without != other.without);
      });
    };
    const auto kin = std::ranges::find_if(shown_, [&](const Report& other) {
      return title_of(other) == title_of(report) && !other.shard && !report.shard &&
             std::ranges::none_of(other.results, clashes);
    });
    if (kin == shown_.end()) return shown_.push_back(report);
    kin->results.insert(kin->results.end(), report.results.begin(), report.results.end());
    for (const std::string& error : report.errors) kin->add_error(error);
  }

  Counterexample write_page(const Result& result, const std::filesystem::path& trace) {
    TraceFile file;
    try {
      file = parse_file(trace, largest_trace_bytes, parse_trace);
    } catch (const BadInput&) {
      return {&result};  // A report can travel without its traces.
    }
    const std::string stem = harmless(trace.stem().stem());
    std::string address = fmt::format("counterexamples/{}.html", stem);
    for (int copy = 2; !addresses_.insert(address).second; ++copy) {
      address = fmt::format("counterexamples/{}-{}.html", stem, copy);
    }
    const std::string origin = fmt::format("The run saved this trace as {}.", trace.string());
    write_file(folder_ / address, to_html(file, origin, "../index.html"));
    return {&result, address, finding_of(file), file.planted != "none"};
  }

  /// What needs attention comes first.
  [[nodiscard]] std::string totals() const {
    std::string html;
    for (const Report& report : shown_) {
      const bool is_calm = status_of(report) == Status::expected;
      html += fmt::format("<p class=\"totals {}\"><b>{}</b> {}</p>\n", is_calm ? "" : "alarm",
                          text(title_of(report)), text(totals_of(report)));
      html += lists_of(report, [](std::string_view title) {
        return title != "Notes" && title != "Confirmed findings";
      });
    }
    return html;
  }

  [[nodiscard]] std::string claims() const {
    const ClaimTable claims = claim_table(reports_);
    std::vector<Row> rows = claims.rows;
    if (rows.back().size() == 1) return "";  // A sample is no evidence for them.
    for (std::size_t i = 1; i < rows.size(); ++i) {
      const std::string property(claims.properties[i]);
      for (std::string& cell : rows[i]) {
        const bool leads_on = cell.starts_with("FAILS") && by_property_.contains(property);
        cell = leads_on ? link('#' + property, verdict(cell)) : verdict(cell);
      }
    }
    const std::string html = "<h2 id=\"claims\">The central claims</h2>\n" + table(rows);
    return html + fmt::format("<p class=\"faint\">{}</p>\n", text(claims.legend));
  }

  [[nodiscard]] std::string defects() const {
    std::string html;
    for (const findings::Finding& finding : findings::all()) {
      std::vector<std::string> links;
      for (const auto& [property, examples] : by_property_) {
        for (const Counterexample& example : examples) {
          if (example.finding != &finding) continue;
          links.push_back(example.link_as(
              fmt::format("{} on {}: {}", example.result->subject, example.variant(), property)));
        }
      }
      if (links.empty()) continue;
      html += fmt::format(
          "<section id=\"{0}\"><h3><code>{0}</code> <small>{1}</small></h3>\n<p>{2}.</p>\n"
          "<p><b>When:</b> {3}</p>\n<p><b>Workaround:</b> {4}</p>\n"
          "<details><summary>{5}</summary><ul>\n<li>{6}\n</ul></details></section>\n",
          finding.id, finding.pool == "both" ? "JDK and Tomcat" : finding.pool,
          prose(finding.effect), prose(finding.condition), prose(finding.workaround),
          counted(links.size(), "counterexample"), fmt::join(links, "\n<li>"));
    }
    if (html.empty()) return "";
    return "<h2 id=\"defects\">Known defects that this run shows</h2>\n"
           "<p class=\"faint\">The costliest comes first.</p>\n"
           "<div class=\"cards\">\n" +
           html + "</div>\n";
  }

  [[nodiscard]] std::string counterexamples() const {
    std::string html = by_property_.empty() ? "" : "<h2 id=\"traces\">Counterexamples</h2>\n";
    for (const auto& [property, examples] : by_property_) {
      std::vector<Row> rows{{"scenario", "variant", "finding", "status"}};
      for (const Counterexample& example : examples) {
        std::string finding = example.address.empty() ? "" : "no known finding";
        if (example.is_planted) finding = "a planted fault";
        if (const auto* known = example.finding) {
          finding = link(fmt::format("#{}", known->id), known->id);
        }
        const Status status = status_of(*example.result);
        rows.push_back({example.link_as(example.result->subject), text(example.variant()), finding,
                        verdict(status == Status::unexpected ? "UNEXPECTED"
                                                             : word_for(status, status_names))});
      }
      html += fmt::format("<h3 id=\"{}\"><code>{}</code></h3>\n{}", harmless(property),
                          text(property), table(rows));
    }
    return html;
  }

  [[nodiscard]] std::string results() const {
    std::string html = "<h2 id=\"results\">All results</h2>\n";
    for (const Report& report : shown_) {
      if (report.results.empty()) continue;
      std::vector<Row> rows = grid_of(report);
      for (Row& row : rows) {
        for (std::string& cell : row) cell = &cell == row.data() ? text(cell) : verdict(cell);
      }
      html += fmt::format("<h3>{}</h3>\n{}", text(title_of(report)), table(rows));
      html += lists_of(report, [](std::string_view title) { return title == "Notes"; });
    }
    return html;
  }

  std::span<const Report> reports_;
  std::vector<Report> shown_;
  std::filesystem::path folder_;
  std::set<std::string> addresses_;
  std::map<std::string, std::vector<Counterexample>> by_property_;
};

}  // namespace

std::filesystem::path site_index(const std::filesystem::path& folder) {
  return folder / "index.html";
}

void write_site(std::span<const Report> reports, const std::filesystem::path& folder) {
  Site(reports, folder).write();
}

}  // namespace poolproof::report
