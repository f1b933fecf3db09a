// Takes a continuation to one of a pool's threads.
//
// The pool gets a ticket, and every task is either run or dropped. So the continuation goes on
// exactly once: on a worker, or with an error on the thread that dropped the ticket.
#pragma once

#include <exception>
#include <optional>
#include <utility>

#include <poolproof/detail/pledge.hpp>
#include <poolproof/detail/pool_share.hpp>

namespace poolproof::detail {

template <Runtime R>
class Trip {
 public:
  Trip(BasicThreadPool<R>& pool, TaskOptions options)
      : pool_(pool), options_(options), passage_(new Passage) {}
  Trip(Trip&&) noexcept = default;
  Trip& operator=(Trip&&) = delete;

  /// The passenger owns its trip, and may be destroyed while its ticket is queued.
  ~Trip() {
    if (passage_) passage_->passenger.store(nullptr);
  }

  /// True: the passenger will be fired, and perhaps has been, so the caller must not touch it or
  /// this object. False: the pool refused the ticket or ran it on this thread, and the caller goes
  /// on itself. To fire the passenger inside the submission would nest, once for each refusal.
  bool depart(Continuation& passenger) {
    const Shared<Passage> passage = passage_;
    const PoolShare<R> pool = std::move(pool_);
    passage->sender = R::this_thread();
    passage->passenger.store(&passenger);
    std::exception_ptr refusal = send(pool, BasicTask<R>(Ticket{{}, passage}, options_));
    passage->sending.store(false);
    if (!passage->came_back.read()) return true;
    refusal_ = std::move(refusal);
    return false;
  }

  /// Afterwards: throws unless the ticket was run.
  void require_arrival() const {
    const std::optional<DropReason> dropped = passage_->dropped.read();
    if (!dropped) return;
    if (refusal_) std::rethrow_exception(refusal_);
    throw TaskDropped(*dropped);
  }

 private:
  struct Passage {
    Count<R> owners;
    typename R::ThreadId sender{};
    typename R::template Atomic<bool> sending{true};
    typename R::template Atomic<Continuation*> passenger{nullptr};
    typename R::template Plain<bool> came_back;  ///< Only the sender touches it.
    typename R::template Plain<std::optional<DropReason>> dropped;
  };

  struct Ticket : UsesAgenda {
    Ending compute(const typename R::StopToken& /*token*/, Agenda& agenda) {
      end(std::nullopt, agenda);
      return Ending::returned;
    }
    void drop(DropReason reason) noexcept {
      Agenda agenda;
      end(reason, agenda);
    }
    static bool is_cancelled() { return false; }

    void end(std::optional<DropReason> reason, Agenda& agenda) {
      const Shared<Passage> ended = std::move(passage);
      if (!ended) return;
      ended->dropped.write() = reason;
      // A sender that is a worker may take its own ticket from the queue later.
      if (ended->sender == R::this_thread() && ended->sending.load()) {
        ended->came_back.write() = true;
      } else if (Continuation* const passenger = ended->passenger.exchange(nullptr)) {
        agenda.adopt(passenger);
        agenda.run();
      }
    }

    Shared<Passage> passage;
  };

  /// A handler may keep the ticket and then throw, so an exception does not decide the matter.
  static std::exception_ptr send(const PoolShare<R>& pool, BasicTask<R> ticket) {
    [[maybe_unused]] const typename Process<R>::Uncancellable uncancellable;
    try {
      pool.execute(ticket);
    } catch (...) {
      return std::current_exception();
    }
    return nullptr;
  }

  PoolShare<R> pool_;
  TaskOptions options_;
  Shared<Passage> passage_;
  std::exception_ptr refusal_;
};

}  // namespace poolproof::detail
