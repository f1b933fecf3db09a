#include "engine/state/shared_pointers.hpp"

#include <dlfcn.h>

#include <cstring>
#include <string_view>

namespace poolproof::checker::detail {
namespace {

/// The word at an address in the executable or a library, or 0 for any other address.
std::uint64_t static_word(std::uint64_t address) {
  Dl_info image{};
  if (address % sizeof address != 0 || dladdr(pointer_of<void>(address), &image) == 0) return 0;
  return *pointer_of<const std::uint64_t>(address);
}

/// libstdc++'s control block begins with a virtual table and the count of owners. The ABI puts a
/// type_info just before the table, and that type's name in the type_info's second word.
bool is_expired_control_block(const std::byte* block) {
  struct {
    std::uint64_t table;
    std::int32_t owners;
  } start{};
  std::memcpy(&start, block, sizeof start);
  if (start.owners != 0) return false;
  const std::uint64_t type = static_word(start.table - sizeof start.table);
  const char* const name = pointer_of<const char>(static_word(type + sizeof type));
  Dl_info image{};
  if (dladdr(name, &image) == 0) return false;
  constexpr std::size_t longest_prefix = sizeof "*St23_Sp_counted_";
  return std::string_view(name, strnlen(name, longest_prefix)).find("_Sp_counted_") !=
         std::string_view::npos;
}

}  // namespace

bool has_expired_shared_pointer(const Heaps& heaps) {
  return heaps.any_block(is_expired_control_block);
}

}  // namespace poolproof::checker::detail
