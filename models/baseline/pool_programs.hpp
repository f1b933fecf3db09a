// Programs on the real pool. Making the pool and destroying it are explored like the rest.
#pragma once

#include <cstddef>
#include <string>

#include <poolproof/basic_thread_pool.hpp>

namespace poolproof::baseline {

template <class R>
struct PoolPrograms {
  using Pool = BasicThreadPool<R>;
  using Thread = typename R::Thread;

  /// One character for each task: its place in the order of running, `r` if it was refused, or `-`.
  class Tasks {
   public:
    explicit Tasks(std::size_t count) : fates_(count, '-') {}

    auto task(std::size_t index) {
      return [this, index] { fates_[index] = static_cast<char>('1' + started_.fetch_add(1)); };
    }

    void give(Pool& pool, std::size_t index) {
      try {
        pool.execute(task(index));
      } catch (const RejectedExecution&) {
        fates_[index] = 'r';
      }
    }

    /// Once the pool is destroyed.
    [[nodiscard]] const std::string& fates() const { return fates_; }

   private:
    typename R::template Atomic<int> started_{0};
    std::string fates_;
  };

  static std::string two_submitters() {
    Tasks tasks(2);
    {
      Pool pool({.core = 1, .max = 2, .variant = Variant::tomcat_hardened});
      Thread first([&] { tasks.give(pool, 0); });
      Thread second([&] { tasks.give(pool, 1); });
      pool.shutdown();
      first.join();
      second.join();
    }
    return tasks.fates();
  }

  /// The second worker may time out at any moment, as in Tomcat's bug 65454.
  static std::string worker_retires() {
    return one_client({.core = 1, .max = 2, .variant = Variant::tomcat_hardened}, 3);
  }

  static std::string last_worker_retires() { return one_client({.core = 0, .max = 1}, 2); }

  static std::string full_queue() {
    return one_client({.core = 1, .max = 2, .queue_capacity = 1}, 4);
  }

  static std::string shutdown_now() {
    Tasks tasks(2);
    {
      Pool pool({.core = 1, .max = 1});
      Thread client([&] {
        tasks.give(pool, 0);
        tasks.give(pool, 1);
      });
      pool.shutdown_now();
      client.join();
    }
    return tasks.fates();
  }

  static std::string cancel() {
    Tasks tasks(2);
    bool cancelled = false;
    {
      Pool pool({.core = 2, .max = 2});
      auto first = pool.submit(tasks.task(0));
      auto second = pool.submit(tasks.task(1));
      cancelled = second.cancel();
      first.get();
    }
    return tasks.fates() + (cancelled ? " cancelled" : " too late");
  }

 private:
  static std::string one_client(typename Pool::Options options, std::size_t count) {
    Tasks tasks(count);
    {
      Pool pool(std::move(options));
      for (std::size_t index = 0; index < count; ++index) tasks.give(pool, index);
    }
    return tasks.fates();
  }
};

}  // namespace poolproof::baseline
