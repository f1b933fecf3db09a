#include "pool/advise/wording.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "pool/advise/rules.hpp"
#include "pool/advise/trials.hpp"
#include "pool/scenario/format.hpp"

namespace poolproof::advise {
namespace {

std::string queue_of(const scenario::PoolShape& pool) {
  if (!pool.queue) return "unbounded queue";
  return *pool.queue == 0 ? "direct hand-off" : fmt::format("queue of {}", *pool.queue);
}

/// Lines after the first are indented further.
std::string item(const std::string& text, std::size_t width) {
  return wrapped(text, width, "      ").substr(2);
}

/// The edits after which the rules put the finding out, or at least out of ordinary service.
std::string changes_against(const Answer& answer, const Pool& pool, std::size_t width) {
  std::string text;
  for (const Change& change : pool.changes) {
    Settings changed = pool.settings;
    change.apply(changed);
    const std::vector<Answer> answers = answers_for(changed);
    const Answer& after = *std::ranges::find(answers, answer.finding, &Answer::finding);
    if (after.applies() && (after.under_load() || !answer.under_load())) continue;
    text += wrapped(
        fmt::format("Here: {}. Then it {}.", change.words,
                    after.applies() ? "can happen " + condition_of(after) : "cannot happen"),
        width, "      ");
  }
  return text;
}

std::string entry(const Answer& answer, const Pool& pool, const Evidence& evidence,
                  std::size_t width) {
  const findings::Finding& finding = *answer.finding;
  std::string text = item(fmt::format("{}: {}.", finding.id, finding.effect), width);
  if (!answer.under_load()) text += wrapped("When: " + condition_of(answer) + '.', width, "      ");
  text += wrapped(fmt::format("Workaround: {}", finding.workaround), width, "      ");
  text += changes_against(answer, pool, width);
  if (evidence.folder.empty()) return text;
  const auto shown = evidence.scenarios.find(std::string(finding.id));
  if (shown != evidence.scenarios.end()) return text + "      Shown by " + shown->second + ".\n";
  return text + "      Not shown by the searches below, and not ruled out.\n";
}

std::string section(const char* title, const std::string& lines) {
  return lines.empty() ? "" : fmt::format("\n  {}:\n{}", title, lines);
}

/// The findings that have one obstacle share a line.
std::string ruled_out(const std::vector<Answer>& answers, std::size_t width) {
  std::map<std::string_view, std::vector<std::string_view>> by_obstacle;
  for (const Answer& answer : answers) {
    if (!answer.applies()) by_obstacle[answer.obstacle].push_back(answer.finding->id);
  }
  std::string text;
  for (const auto& [obstacle, ids] : by_obstacle)
    text += item(fmt::format("{}: {}.", fmt::join(ids, ", "), obstacle), width);
  return text;
}

std::string scaling_of(const Settings& settings, const Evidence& evidence, std::size_t width) {
  if (evidence.folder.empty()) return "";
  const Settings small = scaled_down(settings);
  const std::string how =
      small == settings
          ? "The pool is small enough to search as it is."
          : fmt::format("The searches scale it down to a pool that has the same answers: {}.",
                        describe(small));
  return section("To check this", wrapped(how, width, "    ") + "    pool-check " +
                                      printable(evidence.folder) + '\n');
}

}  // namespace

std::string describe(const Settings& settings) {
  const scenario::PoolShape& pool = settings.shape;
  std::string text = fmt::format("core {}, max {}, {}", pool.core, pool.max, queue_of(pool));
  if (pool.core_timeout) text += ", core time-out";
  if (settings.no_keep_alive) text += ", no keep-alive";
  if (settings.renews) text += ", thread renewal";
  return fmt::format("{}, {}", text, word_for(pool.rejection, scenario::rejection_names));
}

std::vector<std::string> traps_of(const Pool& pool) {
  std::vector<std::string> traps = pool.traps;
  for (const std::string& trap : traps_of(pool.settings)) traps.push_back(trap);
  return traps;
}

std::string in_short(const Pool& pool, std::size_t width) {
  std::vector<std::string_view> under_load;
  std::size_t on_occasion = 0;
  for (const Answer& answer : answers_for(pool.settings)) {
    if (answer.under_load()) under_load.push_back(answer.finding->id);
    on_occasion += answer.applies() && !answer.under_load() ? 1 : 0;
  }
  if (under_load.empty()) under_load.emplace_back("no known finding");
  return wrapped(
             fmt::format("{}: {} in ordinary service; {} on some occasions; {}.",
                         printable(pool.name), fmt::join(under_load, ", "),
                         counted(on_occasion, "finding"), counted(traps_of(pool).size(), "trap")),
             width, "    ")
      .substr(2);
}

std::string to_text(const Pool& pool, const Evidence& evidence, std::size_t width) {
  std::string text = printable(pool.name) + '\n';
  text += wrapped(fmt::format("{} pool: {}", pool.settings.is_tomcat() ? "Tomcat's" : "The JDK's",
                              describe(pool.settings)),
                  width, "  ");
  std::vector<Row> origins = pool.origins;
  for (Row& row : origins) row[0].insert(0, "    ");
  if (!origins.empty()) text += text_table(origins);

  std::string traps;
  for (const std::string& trap : traps_of(pool)) traps += item(trap, width);
  const std::vector<Answer> answers = answers_for(pool.settings);
  std::string under_load;
  std::string on_occasion;
  for (const Answer& answer : answers) {
    if (answer.applies())
      (answer.under_load() ? under_load : on_occasion) += entry(answer, pool, evidence, width);
  }
  return text + section("Traps", traps) +
         section("Can happen in ordinary service",
                 under_load.empty() ? "    No known finding.\n" : under_load) +
         section("Can happen on some occasions", on_occasion) +
         section("Cannot happen while the settings are these", ruled_out(answers, width)) +
         scaling_of(pool.settings, evidence, width);
}

}  // namespace poolproof::advise
