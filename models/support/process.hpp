// Another program, given its whole input at once or spoken to a line at a time.
// Boost.Process would do too, but takes 10 s to compile for each user, where this takes 1.4 s once.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/budget.hpp"

namespace poolproof::inline support {

/// Its standard output comes here. Ctrl-C does not reach it: it must end when its input does.
class Process {
 public:
  enum class Errors : std::uint8_t { ours, with_output };

  /// Looks for the program on the PATH. Throws BadInput(`if_missing`) if it cannot start.
  Process(std::vector<std::string> command, const std::string& if_missing,
          Errors errors = Errors::ours);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process() { finish(); }

  /// A failure shows in the next read_line().
  void write_line(std::string_view line) const;

  /// Nothing once the program has ended.
  std::optional<std::string> read_line();

  /// Sends all of its input, and returns all of its output. Kills it if the budget is spent first,
  /// but only after the grace, during which it hears of an interrupt.
  std::optional<std::string> exchange(std::string_view input, const Budget& budget,
                                      double grace_seconds = 0);

  /// Ends its input, waits for it, and returns its status as waitpid gives it: 0 is success.
  int finish();

 private:
  /// Says whether there can be more.
  bool read_some();

  int socket_ = -1;
  pid_t process_ = 0;
  int status_ = -1;
  std::string unread_;
};

}  // namespace poolproof::inline support
