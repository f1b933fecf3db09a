// A new thread's body, as the engine takes it.
#pragma once

#include <memory>
#include <type_traits>
#include <utility>

namespace poolproof::checker::detail {

struct Box {
  void (*run)(void* stored);  ///< Calls the body, and then destroys it.
  void* stored;
};

template <class Body>
Box box(Body&& body) {
  using Stored = std::decay_t<Body>;
  const auto run = [](void* stored) {
    const std::unique_ptr<Stored> owned(static_cast<Stored*>(stored));
    std::move (*owned)();
  };
  return {run, std::make_unique<Stored>(std::forward<Body>(body)).release()};
}

}  // namespace poolproof::checker::detail
