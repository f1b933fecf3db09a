#include "pool/harness/observation.hpp"

#include <bit>

namespace poolproof::harness {

std::optional<Cue> cue_in(const checker::Operation& operation) {
  if (operation.object != &remark_of.cue) return std::nullopt;
  return *std::bit_cast<const Cue*>(operation.before);
}

std::optional<detail::Note> note_in(const checker::Operation& operation) {
  if (operation.object != &remark_of.note) return std::nullopt;
  return detail::Note{static_cast<detail::Did>(operation.before >> 32U),
                      static_cast<std::uint32_t>(operation.before),
                      static_cast<std::int64_t>(operation.after)};
}

}  // namespace poolproof::harness
