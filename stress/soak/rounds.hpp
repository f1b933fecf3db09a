// The two kinds of round. Each makes a pool, uses it, destroys it and judges each task's fate.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include <poolproof/variant.hpp>

#include "pool/play/plan.hpp"
#include "soak/log.hpp"

namespace poolproof::soak {

/// A fault of the soak's own, which shows that it can fail.
enum class Plant : std::uint8_t { none, race, loss, hang };

inline constexpr std::array<std::string_view, 4> plant_names{"none", "race", "loss", "hang"};

/// Random options, and a few clients that make random calls. The seed fixes both, but not the
/// schedule.
void mix_round(Variant variant, std::uint64_t seed, Plant plant, Log& log);

enum class Threads : std::uint8_t { ended, left_blocked };

/// Plays a scenario once. Throws BadInput, "LINE: cause", if its setup cannot return.
Threads play_round(const scenario::Plan& plan, Variant variant, std::uint64_t seed, Log& log);

}  // namespace poolproof::soak
