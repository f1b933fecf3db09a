// The words for one note, cue or access. narrator.cpp adds what depends on earlier events.
#pragma once

#include <string>

#include "pool/harness/observation.hpp"

namespace poolproof::harness {

struct Phrase {
  std::string text;      ///< Empty to leave the event out.
  bool eventful = true;  ///< Whether a short trace shows it.
};

/// "RUNNING, 2 workers"
std::string describe_ctl(std::uint64_t ctl);

Phrase phrase_of(const detail::Note& note, const scenario::Plan& plan);
Phrase phrase_of(const Cue& cue, const scenario::Plan& plan);

/// What to call an object that is no Field, by the file that uses it: "the lock of a future".
/// Empty if the checker's words for the operation name no object.
std::string part_at(const checker::Operation& operation, bool pool_is_made);

/// For an operation on such a part.
std::string phrase_of(const checker::Operation& operation, const std::string& part);

/// For an access to one of the pool's fields. `worker` names the owner of a worker's field.
Phrase phrase_of(const checker::Operation& operation, Field field, const std::string& worker);

}  // namespace poolproof::harness
