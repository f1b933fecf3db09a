// What the examples in the docs take for granted. ci/examples only compiles them, so nothing here
// is defined.
#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <vector>

#include <poolproof/scheduler.hpp>

using namespace std::chrono_literals;

extern poolproof::ThreadPool pool;
extern poolproof::Options options;
extern poolproof::Scheduler scheduler;
extern std::vector<std::string> urls;

std::string download(const std::string& url);
void send_heartbeat();
void lower_my_priority();

int current_span();
struct SpanScope {
  explicit SpanScope(int span);
};

class Gate {
 public:
  void open();
  void wait();
};

class MyPool {
 public:
  explicit MyPool(int threads);
  void enqueue(std::function<void()> task);
};
