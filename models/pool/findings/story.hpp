// Questions about a counterexample, answered from the words that the harness's narrator gave it.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <poolproof/checker/trace.hpp>

namespace poolproof::findings {

using checker::Event;

/// A stretch of one trace. Its events lie in order, so pointers to them compare as times do.
using Story = std::span<const Event>;

/// The last event that begins with those words, or null. With a thread, only that thread's.
const Event* last(Story story, std::string_view words, std::string_view thread = {});

inline bool has(Story story, std::string_view words) { return last(story, words) != nullptr; }

inline Story since(Story story, const Event& first) { return story.subspan(&first - story.data()); }
inline Story until(Story story, const Event& end) { return story.first(&end - story.data() + 1); }

/// A part of the state after the event, or nothing.
std::string_view fact(const Event& event, std::string_view name);

/// The value that a setting, such as "max", was last seen to have. -1 if it never was.
int setting(Story story, std::string_view name);

/// The tasks in the queue after the event, each in backquotes as the events have them.
std::vector<std::string> queued_after(const Event& event);

/// Where the submission of that task begins, or null.
const Event* submission_of(Story story, std::string_view task);

/// Whether two calls, whose names begin with these words, were in progress at once.
bool overlap(Story story, const std::string& one, const std::string& other);

}  // namespace poolproof::findings
