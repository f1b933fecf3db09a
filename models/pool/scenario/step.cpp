// One step, to and from its text.
#include <fmt/core.h>

#include <algorithm>

#include "pool/scenario/format.hpp"
#include "pool/scenario/validate.hpp"

namespace poolproof::scenario {
namespace {

enum class Operand : std::uint8_t { none, task, gate, number, on_off, stat_and_number };

struct Syntax {
  Verb verb;
  std::string_view spelling;
  Operand operand = Operand::none;

  [[nodiscard]] std::string_view head() const { return spelling.substr(0, spelling.find(' ')); }
  [[nodiscard]] std::string_view qualifier() const { return spelling.substr(head().size()); }
};

constexpr auto grammar = std::to_array<Syntax>({
    {Verb::execute, "execute", Operand::task},
    {Verb::execute_timed, "execute-timed", Operand::task},
    {Verb::submit, "submit", Operand::task},
    {Verb::get, "get", Operand::task},
    {Verb::cancel, "cancel", Operand::task},
    {Verb::remove, "remove", Operand::task},
    {Verb::purge, "purge"},
    {Verb::shutdown, "shutdown"},
    {Verb::shutdown_now, "shutdown-now"},
    {Verb::await_termination, "await-termination"},
    {Verb::await_idle, "await-idle"},
    {Verb::destroy, "destroy"},
    {Verb::set_core, "set-core", Operand::number},
    {Verb::set_max, "set-max", Operand::number},
    {Verb::set_keep_alive, "set-keep-alive", Operand::number},
    {Verb::core_timeout, "core-timeout", Operand::on_off},
    {Verb::prestart, "prestart"},
    {Verb::renew_threads, "renew-threads"},
    {Verb::fail_spawn, "fail-spawn"},
    {Verb::fail_spawn_null, "fail-spawn null"},
    {Verb::open, "open", Operand::gate},
    {Verb::wait, "wait", Operand::gate},
    {Verb::hold, "hold"},
    {Verb::throw_error, "throw"},
    {Verb::throw_rejected, "throw rejected"},
    {Verb::throw_before, "throw before"},
    {Verb::throw_after, "throw after"},
    {Verb::priority, "priority", Operand::number},
    {Verb::expire, "expire"},
    {Verb::assert_stat, "assert", Operand::stat_and_number},
});

constexpr std::array<std::string_view, 2> off_on{"off", "on"};

/// What follows the verb, in the order of Operand.
constexpr std::array<std::string_view, 6> placeholders{"",   " TASK",   " GATE",
                                                       " N", " on|off", " FIELD N"};

const Syntax& syntax_of(Verb verb) { return *std::ranges::find(grammar, verb, &Syntax::verb); }

const Syntax& syntax_of(const std::vector<std::string>& words) {
  std::vector<std::string_view> heads(grammar.size());
  std::ranges::transform(grammar, heads.begin(), &Syntax::head);
  const Syntax& plain = grammar.at(pick("step", words[0], heads));

  std::vector<std::string_view> qualified;
  for (const Syntax& syntax : grammar) {
    if (syntax.head() == plain.head() && !syntax.qualifier().empty()) {
      qualified.push_back(syntax.spelling);
    }
  }
  if (qualified.empty() || words.size() == 1) return plain;
  const auto found = qualified[pick("step", words[0] + ' ' + words[1], qualified)];
  return *std::ranges::find(grammar, found, &Syntax::spelling);
}

int parse_number(std::string_view word) {
  const std::optional<int> number = whole_number<int>(folded(word));
  if (!number || *number < -limit::number || *number > limit::number) {
    throw BadInput(
        fmt::format("{0} is not a whole number from -{1} to {1}", quote(word), limit::number));
  }
  return *number;
}

}  // namespace

std::string_view spelling(Verb verb) { return syntax_of(verb).spelling; }

Step parse_step(std::string_view text) {
  const std::vector<std::string> words = words_of(composed(text));
  if (words.empty()) throw BadInput("a step is empty");
  const Syntax& syntax = syntax_of(words);
  const std::string usage =
      fmt::format("{}{}", syntax.spelling, word_for(syntax.operand, placeholders));
  if (words.size() != words_of(usage).size()) {
    throw BadInput(fmt::format("{} should have the form `{}`", quote(text), usage));
  }

  Step step{.verb = syntax.verb};
  switch (syntax.operand) {
    case Operand::none:
      break;
    case Operand::task:
    case Operand::gate:
      step.name = words[1];
      break;
    case Operand::on_off:
      step.number = static_cast<int>(pick("setting", words[1], off_on));
      break;
    case Operand::stat_and_number:
      step.stat = static_cast<Stat>(pick("field", words[1], stat_names));
      [[fallthrough]];
    case Operand::number:
      step.number = parse_number(words.back());
      break;
  }
  return step;
}

std::string to_string(const Step& step) {
  const Syntax& syntax = syntax_of(step.verb);
  switch (syntax.operand) {
    case Operand::none:
      break;
    case Operand::task:
    case Operand::gate:
      return fmt::format("{} {}", syntax.spelling, step.name);
    case Operand::number:
      return fmt::format("{} {}", syntax.spelling, step.number);
    case Operand::on_off:
      return fmt::format("{} {}", syntax.spelling, off_on.at(step.number != 0 ? 1 : 0));
    case Operand::stat_and_number:
      return fmt::format("{} {} {}", syntax.spelling, word_for(step.stat, stat_names), step.number);
  }
  return std::string(syntax.spelling);
}

}  // namespace poolproof::scenario
