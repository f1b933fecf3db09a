#include "frontends/instrumented/instruction.hpp"

#include <cstring>
#include <string_view>

namespace poolproof::instrumented {
namespace {

// What follows each opcode, sixteen to a row:
//   .  nothing         m  a ModRM operand        j  a 32-bit distance
//   1  one byte        b  ModRM and one byte     f  as b for `test`, and otherwise m
//   z  2 or 4 bytes    Z  ModRM and z            F  as Z for `test`, and otherwise m
//   2, 3, 8  bytes     v  2, 4 or 8 bytes
// clang-format off
constexpr std::string_view first_map =
    "mmmm1z..mmmm1z.." "mmmm1z..mmmm1z.." "mmmm1z..mmmm1z.." "mmmm1z..mmmm1z.."
    "................" "................" "...m....zZ1b...." "1111111111111111"
    "bZbbmmmmmmmmmmmm" "................" "8888....1z......" "11111111vvvvvvvv"
    "bb2...bZ3.2..1.." "mmmm....mmmmmmmm" "11111111jj.1...." "......fF......mm";
constexpr std::string_view second_map =  // After 0F.
    "mmmm.........m.b" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "................"
    "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "bbbbmmm.mmmmmmmm"
    "jjjjjjjjjjjjjjjj" "mmmmmmmmmmmmmmmm" "...mbm.....mbmmm" "mmmmmmmmmmbmmmmm"
    "mmbmbbbm........" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm";
// clang-format on

constexpr std::string_view prefixes = "\x26\x2e\x36\x3e\x64\x65\x66\x67\xf0\xf2\xf3";

bool is_among(std::string_view set, int byte) {
  return set.find(static_cast<char>(byte)) != std::string_view::npos;
}

/// Passes over an opcode, with its escapes or its vector prefix, and says what follows it.
char read_opcode(const std::uint8_t*& next) {
  const int first = *next++;
  int map = 1;
  if (first == 0x0f) {
    if (*next == 0x38 || *next == 0x3a) map = *next++ == 0x38 ? 2 : 3;
  } else if (first == 0xc5) {
    next += 1;
  } else if (first == 0xc4 || first == 0x62) {
    map = *next % 8;
    next += first == 0xc4 ? 2 : 3;
  } else {
    return first_map[first];
  }
  const int opcode = *next++;
  return map == 1 ? second_map[opcode] : map == 3 ? 'b' : 'm';
}

std::int32_t number_at(const std::uint8_t* bytes) {
  std::int32_t number = 0;
  std::memcpy(&number, bytes, sizeof number);
  return number;
}

}  // namespace

Instruction decode(const std::uint8_t* code) {
  Instruction instruction;
  const std::uint8_t* next = code;
  std::size_t operand_bytes = 4;
  for (; is_among(prefixes, *next) || *next / 16 == 4; ++next) {
    if (*next == 0xf0) instruction.is_atomic = true;
    if (*next == 0x66) operand_bytes = 2;
    if (*next / 8 == 9) operand_bytes = 8;  // REX.W
  }
  const bool exchanges = *next == 0x86 || *next == 0x87;
  char shape = read_opcode(next);

  const std::uint8_t* distance = shape == 'j' ? next : nullptr;
  if (is_among("mbZfF", shape)) {
    const int mode = *next / 64;
    const bool tests = *next / 8 % 8 < 2;
    int base = *next++ % 8;
    if (exchanges && mode != 3) instruction.is_atomic = true;
    if (mode == 0 && base == 5) distance = next;
    if (mode != 3 && base == 4) base = *next++ % 8;
    next += mode == 1 ? 1 : mode == 2 || (mode == 0 && base == 5) ? 4 : 0;
    if (shape == 'f' && tests) shape = 'b';
    if (shape == 'F' && tests) shape = 'Z';
  }

  std::size_t constant = is_among("1238", shape) ? shape - '0' : 0;
  if (shape == 'b') constant = 1;
  if (shape == 'j') constant = 4;
  if (shape == 'z' || shape == 'Z') constant = operand_bytes == 2 ? 2 : 4;
  if (shape == 'v') constant = operand_bytes;
  if (constant >= 4 && shape != 'j') std::memcpy(&instruction.immediate, next, constant);
  next += constant;

  instruction.length = next - code;
  if (distance != nullptr) {
    instruction.relative = reinterpret_cast<std::uintptr_t>(next) + number_at(distance);
  }
  return instruction;
}

}  // namespace poolproof::instrumented
