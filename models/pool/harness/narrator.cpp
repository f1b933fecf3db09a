#include "pool/harness/narrator.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "pool/harness/wording.hpp"

namespace poolproof::harness {
namespace {

class Narrator : public checker::Observer {
 public:
  Narrator(std::shared_ptr<const scenario::Plan> plan, Variant variant, Sight sight)
      : plan_(std::move(plan)), variant_(variant), sight_(sight) {}

  void on_operation(const checker::Operation& operation, checker::Event& event) override {
    follow(operation);
    event.thread = column_of(operation.thread, event.thread);
    const Phrase phrase = word(operation, event);
    event.text = phrase.text;
    event.eventful = phrase.eventful;
    event.state = facts();
  }

  /// For the checker's own words, as in a deadlock.
  std::string name_of(const void* object, std::size_t /*size*/) override {
    const auto known = objects_.find(object);
    return known == objects_.end() ? "" : known->second;
  }

 private:
  struct Actor {
    std::string name;
    std::string doing;                                  ///< For a worker that is alive.
    std::map<const void*, std::uint64_t> known_values;  ///< As it last read or wrote them.
  };

  /// Keeps up with what each worker is doing.
  void follow(const checker::Operation& operation) {
    Actor& actor = actors_[operation.thread];
    const auto note = note_in(operation);
    const auto cue = cue_in(operation);
    if (note && note->what == detail::Did::begin) {
      actor.name = unused(fmt::format("worker {}", ++workers_));
      actor.doing = "starting";
    }
    if (actor.doing.empty()) return;

    const auto [field, worker] = sight_.locate(operation.object);
    if (actor.doing == "starting" && field == Field::worker_lock) {
      owners_[worker] = actor.name;
    }
    if (cue && cue->kind == Cue::Kind::task_begin) {
      actor.doing = "runs " + plan_->tasks[cue->task].name;
    } else if (note && note->what == detail::Did::retire) {
      actor.doing = "leaving";
    } else if (field == Field::not_empty && operation.action == checker::Action::wait) {
      actor.doing = "idle";
    } else if ((cue && cue->kind == Cue::Kind::task_end) || actor.doing == "idle" ||
               (actor.doing == "starting" && field == Field::worker_lock)) {
      actor.doing = "between tasks";
    } else if (operation.action == checker::Action::exit) {
      actor.doing.clear();
    }
  }

  /// A scenario may give a thread the name of a worker, and each needs a column of its own.
  std::string unused(std::string name) {
    while (!names_.insert(name).second) name += '\'';
    return name;
  }

  const std::string& column_of(int thread, const std::string& given) {
    std::string& name = actors_[thread].name;
    if (name.empty()) name = unused(given);
    return name;
  }

  Phrase word(const checker::Operation& operation, const checker::Event& event) {
    if (const auto note = note_in(operation)) return phrase_of(*note, *plan_);
    if (const auto cue = cue_in(operation)) return phrase_of(*cue, *plan_);
    switch (operation.action) {
      case checker::Action::pause:
      case checker::Action::rest:
        return {};
      case checker::Action::spawn:
        if (operation.thread == 0 && sight_.view_pool()) return {};  // It starts a client.
        return {"starts a worker"};
      case checker::Action::exit:
        return {"exits", false};
      default:
        break;
    }
    const auto [field, worker] = sight_.locate(operation.object);
    if (field == Field::other) {
      const std::string part = part_at(operation, sight_.view_pool().has_value());
      if (!part.empty()) objects_[operation.object] = part;
      return {part.empty() ? event.text : phrase_of(operation, part), false};
    }
    if (field == Field::main_lock) objects_[operation.object] = "the main lock";
    if (field == Field::queue_lock) objects_[operation.object] = "the queue's lock";
    if (field == Field::stop_lock) objects_[operation.object] = "the lock on stop requests";
    if (field == Field::not_empty) objects_[operation.object] = "the idle workers";
    if (field == Field::changed) objects_[operation.object] = "those who wait for the pool";

    const auto owner = owners_.find(worker);
    Phrase phrase =
        phrase_of(operation, field, owner == owners_.end() ? "a new worker" : owner->second);
    // A value that the thread has just seen is no news. One that has changed is, whatever it is.
    if (operation.action <= checker::Action::compare && field < Field::renewal_delay) {
      const auto [known, is_first] =
          actors_[operation.thread].known_values.try_emplace(operation.object, operation.before);
      // Tomcat decides by the submitted count, which the submitter has just raised itself.
      if (operation.action == checker::Action::load && !is_first && field != Field::submitted) {
        phrase.eventful = known->second != operation.before;
      }
      known->second =
          operation.action == checker::Action::load ? operation.before : operation.after;
    }
    return phrase;
  }

  [[nodiscard]] checker::Facts facts() const {
    const auto view = sight_.view_pool();
    if (!view) return {};
    std::vector<std::string> queued;
    queued.reserve(view->queued.size());
    for (const std::size_t task : view->queued) queued.push_back(plan_->tasks[task].name);
    std::vector<std::string> workers;
    for (const auto& [thread, actor] : actors_) {
      if (!actor.doing.empty()) workers.push_back(actor.name + ": " + actor.doing);
    }
    checker::Facts facts{{"run state", std::string(to_string(detail::state_of(view->ctl)))},
                         {"count", std::to_string(detail::count_of(view->ctl))},
                         {"core", std::to_string(view->core)},
                         {"max", std::to_string(view->max)},
                         {"queue", fmt::to_string(fmt::join(queued, ", "))},
                         {"workers", fmt::to_string(fmt::join(workers, "; "))}};
    if (variant_.threads_first()) facts.emplace_back("submitted", std::to_string(view->submitted));
    return facts;
  }

  std::shared_ptr<const scenario::Plan> plan_;
  Variant variant_;
  Sight sight_;
  std::map<int, Actor> actors_;
  std::map<const void*, std::string> owners_;  ///< The name of each Worker object's thread.
  std::map<const void*, std::string> objects_;
  std::set<std::string> names_;
  int workers_ = 0;
};

}  // namespace

std::unique_ptr<checker::Observer> make_narrator(std::shared_ptr<const scenario::Plan> plan,
                                                 Variant variant, Sight sight) {
  return std::make_unique<Narrator>(std::move(plan), variant, sight);
}

}  // namespace poolproof::harness
