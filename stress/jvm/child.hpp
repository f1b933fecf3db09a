// Another program, spoken to a line at a time.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace poolproof::jvm {

/// Its standard input and output come here, and its error stream is ours. Ctrl-C does not reach it:
/// it must end when its input does.
class Child {
 public:
  /// Looks for the program on the PATH. Throws BadInput(`if_missing`) if it cannot start.
  Child(std::vector<std::string> command, const std::string& if_missing);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() { finish(); }

  /// A failure shows in the next read_line().
  void write_line(std::string_view line) const;

  /// Nothing once the program has ended.
  std::optional<std::string> read_line();

  /// Ends its input, waits for it, and says whether it succeeded.
  bool finish();

 private:
  int socket_ = -1;
  pid_t process_ = 0;
  std::string unread_;
};

}  // namespace poolproof::jvm
