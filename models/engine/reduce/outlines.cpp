#include "engine/reduce/outlines.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace poolproof::checker::detail {
namespace {

std::uint64_t pointer_at(const Memory& memory, Offset offset) {
  return offset != 0 ? word_of(memory.address_of(offset)) : 0;
}

}  // namespace

Intent Intent::of(const Memory& memory, const ThreadRecord& record) {
  Intent intent{record.request, record.exceptions, record.notes, {}};
  if (intent.request.action == Action::join) {
    intent.request.first = memory.token_of(int(record.request.first), Token::id);
  }
  std::ranges::transform(record.held, intent.held.begin(),
                         [&](Offset mutex) { return pointer_at(memory, mutex); });
  return intent;
}

void Intent::copy_to(const Memory& memory, ThreadRecord& record) const {
  record.request = request;
  record.exceptions = exceptions;
  record.notes = notes;
  if (request.action == Action::join) {
    record.request.first = memory.owner_of(pointer_of<void>(request.first));
  }
  std::ranges::transform(held, record.held.begin(), [&](std::uint64_t mutex) {
    return mutex != 0 ? memory.offset_of(pointer_of<void>(mutex)) : 0;
  });
}

template <class Fill>
Outline Outlines::find_or_make(Key lines, std::span<const std::byte> own, Fill fill) {
  lines += {word_of(own.data()) * 0x9E3779B97F4A7C15U, own.size()};
  Entry& entry = entries_[(lines.low >> 20U) % entry_count];
  if (entry.lines != lines) {
    if (pointers_.size() > most_pointers) {
      pointers_.clear();
      std::fill_n(entries_.data(), entry_count, Entry{});
    }
    const std::size_t first = pointers_.size();
    words_.clear();
    fill();
    const auto is_handle = [&](std::uint64_t word) { return word == 0 || memory_.is_handle(word); };
    const bool only_handles = std::ranges::all_of(words_, is_handle);
    blank_pointers(own);
    entry = {lines, digest_of(words_), std::uint32_t(first),
             std::uint32_t(pointers_.size() - first), only_handles};
  }
  return {entry.digest, std::span(pointers_).subspan(entry.first_pointer, entry.pointer_count),
          entry.only_handles};
}

Outline Outlines::of_block(std::span<const std::byte> block) {
  return find_or_make(memory_.key_around(block), block, [&] { add_words(block); });
}

Outline Outlines::of_thread(int thread) {
  const ThreadRecord& record = memory_.world().threads[thread];
  const std::span stack(memory_.stack_top(thread) - record.frame_bytes, record.frame_bytes);
  Key lines = memory_.key_around(stack);
  lines += memory_.key_around(std::as_bytes(std::span(&record, 1)));
  return find_or_make(lines, stack, [&] {
    add_record(record);
    add_words(stack);
  });
}

// A mutex names its holder by number, so that is made a pointer.
void Outlines::add_words(std::span<const std::byte> bytes) {
  for (std::size_t place = 0; place < bytes.size(); place += sizeof(std::uint64_t)) {
    std::uint64_t word = 0;
    std::memcpy(&word, &bytes[place], sizeof word);
    if (const int holder = holder_in(word); holder >= 0) {
      words_.push_back(memory_.token_of(holder, Token::id));
      word |= std::uint64_t{0xFF} << 8 * offsetof(Cell, owner);
    }
    words_.push_back(word);
  }
}

// The program's registers are on its stack. The rest of a record is there for the reductions, which
// do without it where threads have no names.
void Outlines::add_record(const ThreadRecord& record) {
  const Intent intent = Intent::of(memory_, record);
  add_words(std::as_bytes(std::span(&intent, 1)));
  words_.push_back(pointer_at(memory_, record.home));
  for (const Offset root : record.roots) words_.push_back(pointer_at(memory_, root));
}

// Each pointer leaves a note at the end, of where it was and what it is.
void Outlines::blank_pointers(std::span<const std::byte> own) {
  const std::ptrdiff_t first = std::ssize(pointers_);
  const std::size_t count = words_.size();
  for (std::size_t place = 0; place < count; ++place) {
    const std::uint64_t word = words_[place];
    if (!memory_.may_move(word) || heaps_.is_anchored(pointer_of<void>(word))) continue;
    const std::uint64_t distance = word - word_of(own.data());
    const bool is_inner = distance < own.size();
    words_.push_back(2 * place + (is_inner ? 1 : 0));
    words_[place] = distance;
    if (is_inner) continue;
    const auto known = std::find(pointers_.begin() + first, pointers_.end(), word);
    words_[place] = known - pointers_.begin() - first;
    if (known == pointers_.end()) pointers_.push_back(word);
  }
  words_.push_back(count);
}

}  // namespace poolproof::checker::detail
