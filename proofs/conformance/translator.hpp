// Turns the checker's operations into the accesses that label the table's steps. It goes by the
// object and the action, never by the line of code.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include <poolproof/checker/operation.hpp>

#include "pool/harness/observation.hpp"
#include "pool/play/plan.hpp"
#include "walk/follower.hpp"

namespace poolproof::proofs {

/// For one execution of harness::pool_program.
class Translator {
 public:
  Translator(const scenario::Plan& plan, Variant variant);

  /// Must be called while the execution stands at this operation.
  void hear(const checker::Operation& operation);

  [[nodiscard]] const Parameters& parameters() const { return first_; }
  [[nodiscard]] std::vector<Sighting> sightings() const;

 private:
  /// A scenario's step, which is a call of the pool only once it makes an access.
  struct Call {
    Access access;
    bool entered = false;
  };

  struct ThreadView {
    std::vector<Call> calls;
    bool is_worker = false;
    bool holds_new_count = false;  ///< So the next thread that it starts is a worker.
  };

  void translate(const checker::Operation& operation);
  void on_cue(const checker::Operation& operation, const harness::Cue& cue);
  void on_note(const checker::Operation& operation, const detail::Note& note);
  void on_ctl(const checker::Operation& operation);
  void on_submitted(const checker::Operation& operation);
  void on_size(const checker::Operation& operation, harness::Field field);
  void end_call(int thread, Access how);
  Sighting& see(const checker::Operation& operation, Access access);

  std::vector<Access> call_of_step_;
  std::optional<harness::Field> width_;  ///< The size whose changes the table follows.
  bool renews_;
  Parameters first_;
  Parameters last_;
  std::size_t settled_from_ = 0;  ///< How many sightings came before the last change of a size.
  bool pool_is_made_ = false;
  std::vector<checker::Operation> early_;  ///< Until then, its fields cannot be told apart.
  std::map<int, ThreadView> threads_;
  std::vector<Sighting> sightings_;
};

}  // namespace poolproof::proofs
