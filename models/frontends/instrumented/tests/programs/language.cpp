// Coroutines, thread_local, statics and exceptions, and what libstdc++.so does out of sight.
#include <array>
#include <atomic>
#include <charconv>
#include <coroutine>
#include <cstdlib>
#include <iostream>
#include <list>
#include <memory>
#include <memory_resource>
#include <set>
#include <sstream>
#include <stdexcept>
#include <string>

#include "cases.h"

static int data = 0;

struct Task {
  struct promise_type {
    Task get_return_object() { return {}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
};

struct Hop : std::suspend_always {
  std::thread& runner;
  bool looks_back = false;

  void await_suspend(std::coroutine_handle<> rest) {
    std::thread& home = runner;
    const bool looks = looks_back;
    home = std::thread(rest);
    if (looks) data = looks_back;  // The frame that holds this awaiter may be gone.
  }
};

static Task count_across_threads(std::thread& runner, bool looks_back, int& result) {
  int count = 1;
  co_await Hop{{}, runner, looks_back};
  result = ++count;
}

static void hop(bool looks_back) {
  std::thread runner;
  int result = 0;
  count_across_threads(runner, looks_back, result);
  runner.join();
  assert(result == 2);
}

// expect: holds
CASE(coroutine_moves_to_another_thread) { hop(false); }

// expect: violated data-race
CASE(coroutine_frame_is_used_after_the_hand_over) { hop(true); }

struct Farewell {
  int own = 0;
  ~Farewell() { data += own; }
};

static thread_local Farewell farewell;

// expect: holds
CASE(thread_local_is_destroyed_before_the_join) {
  together([] { farewell.own += 2; }, [] { farewell.own += 5; });
  assert(data == 2);
}

// expect: violated data-race
CASE(thread_local_destructors_race) {
  std::jthread one([] { farewell.own = 1; });
  std::jthread other([] { farewell.own = 1; });
}

// expect: violated data-race
CASE(static_is_destroyed_under_a_detached_thread) {
  static std::string name(100, 'x');
  std::thread([] { data = name[50]; }).detach();
}

// expect: holds
CASE(pthread_exit_unwinds) {
  std::thread([] {
    const Farewell local{3};
    pthread_exit(nullptr);
  }).join();
  assert(data == 3);
}

// expect: holds
CASE(each_thread_has_its_own_exception) {
  std::atomic<int> turn;
  twice([&] {
    const std::string own = std::to_string(++turn);
    try {
      try {
        throw std::runtime_error(own);
      } catch (...) {
        ++turn;
        throw;
      }
    } catch (const std::exception& error) {
      assert(error.what() == own && std::uncaught_exceptions() == 0);
    }
  });
}

// expect: violated exception
// shows: stoi
CASE(library_throws) { data = std::stoi("many"); }

// expect: violated data-race
CASE(double_delete) {
  int* const block = new int;
  twice([&] { delete block; });
}

// env: POOLPROOF_LEAKS=1
// expect: violated leak
CASE(cycle_of_shared_ptrs) {
  struct Node {
    std::shared_ptr<Node> next;
  };
  const auto node = std::make_shared<Node>();
  node->next = node;
}

// env: POOLPROOF_LEAKS=1
// expect: holds
CASE(the_library_leaks_nothing) {
  twice([] { std::cout << (std::ostringstream() << 1.5 << farewell.own).str() << std::endl; });
}

struct Point {
  int x, y;
};

static Point point;
static Point moved(Point from) { return {from.x + 1, from.y}; }

// expect: violated data-race
CASE(struct_is_passed_by_value) {
  together([] { moved(point); }, [] { point.y = 1; });
}

// expect: violated data-race
CASE(struct_is_assigned_from_a_call) {
  twice([] { point = moved({}); });
}

struct Base {
  std::jthread worker;
  virtual void work() {}
  virtual ~Base() = default;
};

// expect: violated data-race
CASE(virtual_call_during_destruction) {
  struct Derived : Base {
    void work() override {}
  } object;
  object.worker = std::jthread([base = static_cast<Base*>(&object)] { base->work(); });
}

// expect: violated data-race
CASE(list_is_relinked_in_the_library) {
  std::list<int> list{1, 2};
  together([&] { list.reverse(); }, [&] { data = list.front(); });
}

// expect: violated data-race
CASE(tree_is_walked_in_the_library) {
  std::set<int> set{1, 2, 3};
  auto place = set.begin();
  together([&] { set.erase(2); }, [&] { ++place; });
}

// expect: violated data-race
CASE(line_is_read_in_the_library) {
  std::string line;
  std::istringstream lines("\n");
  together([&] { std::getline(lines, line); }, [&] { data = line.size(); });
}

// expect: holds
CASE(each_thread_reads_its_own_stream) {
  twice([] {
    std::istringstream words("one two\n3");
    std::string first, second;
    int third = 0;
    std::getline((words >> first).ignore(1), second) >> third;
    assert(first == "one" && second == "two" && third == 3);
  });
}

// expect: violated data-race
CASE(stream_is_consumed_in_the_library) {
  std::istringstream lines("one\ntwo\n");
  together([&] { lines.ignore(2); }, [&] { lines.ignore(2); });
}

// expect: violated data-race
CASE(exception_ptr_is_assigned_by_two) {
  std::exception_ptr first;
  twice([&] { first = std::make_exception_ptr(1); });
}

// expect: inconclusive
// shows: monotonic_buffer_resource
CASE(part_of_the_library_that_is_not_followed) {
  std::pmr::monotonic_buffer_resource arena;
  twice([&] { static_cast<void>(arena.allocate(1)); });
}

// expect: inconclusive
// shows: a read of standard input.* at {input}
CASE(standard_input) { std::cin >> data; }  // @input

// expect: violated crash
// shows: prints "count: "
CASE(printing_is_in_the_trace) {
  std::cout << "count: " << 3 << std::endl;
  std::abort();
}

// expect: violated data-race
CASE(joinable_beside_join) {
  std::thread worker([] {});
  together([&] { data = worker.joinable() ? 1 : 0; }, [&] { worker.join(); });
}

// expect: violated data-race
CASE(parsing_into_one_double) {
  double number = 0;
  twice([&] { std::istringstream("1.5") >> number; });
}

// expect: violated data-race
// shows: freed
CASE(from_chars_of_freed_text) {
  char* const text = new char[2]{'1', '2'};
  delete[] text;
  double number = 0;
  std::from_chars(text, text + 2, number);
}

// expect: holds
CASE(numbers_convert_as_they_really_do) {
  std::array<char, 16> text{};
  double number = 0;
  const char* const end = std::to_chars(text.begin(), text.end(), 2.5).ptr;
  assert(std::from_chars(text.begin(), end, number).ptr == end && number == 2.5);
}

// expect: violated data-race
CASE(error_assigned_beside_what) {
  std::runtime_error error("one");
  together([&] { error = std::runtime_error("two"); }, [&] { data = *error.what(); });
}

// expect: violated exception
// shows: throws an exception that nothing catches +{escapes}
CASE(escaping_exception_has_its_line) {
  std::thread([] {
    throw std::runtime_error("out");  // @escapes
  }).join();
}

// expect: holds
// shows: may not share std::cout
CASE(unsynchronised_streams_are_a_caveat) { std::ios::sync_with_stdio(false); }
