// A claim waits until a 32-bit word lies in a range, and then adds to it. That is all that a
// semaphore, a read-write lock, a spin lock, a barrier and a once-flag need.
//
// Invariant: it orders no memory. The caller publishes and learns, as its kind of object requires.
#include <array>
#include <bit>
#include <string>

#include "engine/semantics/meaning.hpp"
#include "engine/semantics/rc11.hpp"

namespace poolproof::checker::detail {
namespace {

using Word [[gnu::may_alias]] = std::uint32_t;

Word& claimed_word(const Request& request) { return *pointer_of<Word>(word_of(request.cell)); }

Claim claim_in(const Request& request) {
  return std::bit_cast<Claim>(std::array{request.first, request.second});
}

bool is_in_range(const Request& request) {
  const Claim claim = claim_in(request);
  return claim.lowest <= claimed_word(request) && claimed_word(request) <= claim.highest;
}

bool can_claim(const World& world, int thread) {
  const Request& request = world.request_of(thread);
  return claim_in(request).only_tries || is_in_range(request);
}

void claim_footprint(const Request& request, Footprint& footprint) {
  const Use use = claim_in(request).amount == 0 ? Use::read : Use::write;
  footprint.add(request.cell, use);
  if ((request.flags & may_expire) != 0)
    footprint.add(request.cell, use, Footprint::When::timed_out);
}

Answer claim_word(Step& step) {
  const Claim claim = claim_in(step.request);
  Word& word = claimed_word(step.request);
  const Word before = word;
  step.operation.succeeded = is_in_range(step.request);
  const bool changes = step.operation.succeeded && claim.amount != 0;
  use_latest(step.context, step.request.cell, changes ? Touch::write : Touch::read);
  if (changes) {
    word += claim.amount;
    step.context.fruitful = true;
  }
  step.operation.before = static_cast<std::uint64_t>(claim.purpose);
  step.operation.after = word;
  return step.complete(step.operation.succeeded ? before : Claim::refused);
}

struct Wording {
  const char* kind;
  const char* done;
  const char* to_do;
};

Wording wording_of(Claim::Purpose purpose) {
  using enum Claim::Purpose;
  switch (purpose) {
    case take:
      return {"semaphore", "acquires ", "acquire "};
    case give:
      return {"semaphore", "releases ", "release "};
    case lock:
      return {"lock", "locks ", "lock "};
    case share:
      return {"lock", "shares ", "share "};
    case unlock:
      return {"lock", "unlocks ", "unlock "};
    case enter:
      return {"guard", "comes to ", "pass "};
    case leave:
      return {"guard", "is done with ", "leave "};
    case arrive:
      return {"barrier", "arrives at ", "arrive at "};
    default:
      return {"barrier", "passes ", "pass "};
  }
}

std::string describe_claim(Names& names, const Operation& operation) {
  const Wording wording = wording_of(static_cast<Claim::Purpose>(operation.before));
  const std::string name = names.object(operation.object, wording.kind);
  return operation.succeeded ? wording.done + name : "fails to " + (wording.to_do + name);
}

std::string describe_claim_wait(Names& names, const Request& request) {
  const Wording wording = wording_of(claim_in(request).purpose);
  return "a chance to " + (wording.to_do + names.object(request.cell, wording.kind));
}

}  // namespace

Meaning define(Of<Action::claim>) {
  return {.ready = can_claim,
          .sleeps = true,
          .disables = true,
          .footprint = claim_footprint,
          .check = check_nothing,
          .perform = claim_word,
          .describe = describe_claim,
          .describe_wait = describe_claim_wait};
}

}  // namespace poolproof::checker::detail
