#include "pool/findings/story.hpp"

#include <set>

#include "support/text.hpp"

namespace poolproof::findings {

const Event* last(Story story, std::string_view words, std::string_view thread) {
  const Event* found = nullptr;
  for (const Event& event : story) {
    if (event.text.starts_with(words) && (thread.empty() || event.thread == thread)) found = &event;
  }
  return found;
}

std::string_view fact(const Event& event, std::string_view name) {
  for (const auto& [known, value] : event.state) {
    if (known == name) return value;
  }
  return {};
}

int setting(Story story, std::string_view name) {
  const std::string equals = std::string(name) + " = ";
  int value = -1;
  for (const Event& event : story) {
    for (const std::string& words : {"reads " + equals, "sets " + equals}) {
      if (!event.text.starts_with(words)) continue;
      value = whole_number<int>(event.text.substr(words.size())).value_or(-1);
    }
  }
  return value;
}

std::vector<std::string> queued_after(const Event& event) {
  std::vector<std::string> tasks = split(fact(event, "queue"), ", ");
  for (std::string& task : tasks) task = '`' + task + '`';
  return tasks;
}

const Event* submission_of(Story story, std::string_view task) {
  for (const std::string verb : {"calls `execute ", "calls `execute-timed ", "calls `submit "}) {
    if (const Event* call = last(story, verb + std::string(task.substr(1)))) return call;
  }
  return nullptr;
}

bool overlap(Story story, const std::string& one, const std::string& other) {
  std::set<std::string> in_one;
  std::set<std::string> in_other;
  for (const Event& event : story) {
    const bool begins_one = event.text.starts_with("calls `" + one);
    const bool begins_other = event.text.starts_with("calls `" + other);
    if ((begins_one && !in_other.empty()) || (begins_other && !in_one.empty())) return true;
    if (begins_one) in_one.insert(event.thread);
    if (begins_other) in_other.insert(event.thread);
    if (event.text.starts_with('`' + one)) in_one.erase(event.thread);
    if (event.text.starts_with('`' + other)) in_other.erase(event.thread);
  }
  return false;
}

}  // namespace poolproof::findings
