// Runs `pool-check advise` on files that a test writes.
#pragma once

#include <fmt/format.h>

#include <map>

#include "report/formats.hpp"
#include "tests/support.hpp"

namespace poolproof::tests {

using Lines = std::vector<std::string>;

struct Advice {
  int status;
  std::string text;  ///< All that it printed, on one line.
  Lines pools;       ///< Each as "tomcat 10 200 unbounded".
  std::vector<Lines> findings;
};

/// By the rules alone. The files are given in the order of their names.
inline Advice advice_on(const std::map<std::string, std::string>& files,
                        const std::string& flags = "") {
  const Scratch scratch;
  std::string command = "pool-check advise --no-search --json r.json " + flags;
  for (const auto& [name, text] : files) {
    scratch.write(name, text);
    command += ' ' + name;
  }
  const Ran ran = scratch.run(command);
  Advice advice{ran.status, fmt::to_string(fmt::join(words_of(ran.out + ran.err), " "))};
  if (!std::filesystem::exists(scratch.path("r.json"))) return advice;
  const report::Report report = report::parse_report(scratch.read("r.json"));
  for (const report::Fields& pool : report.pools.value_or(std::vector<report::Fields>())) {
    const auto size = [&](const char* name) {
      const auto* const number = std::get_if<std::uint64_t>(&pool.at(name));
      return number != nullptr ? std::to_string(*number) : "unbounded";
    };
    advice.pools.push_back(fmt::format("{} {} {} {}", std::get<std::string>(pool.at("pool")),
                                       size("core"), size("max"), size("queue")));
    advice.findings.push_back(std::get<Lines>(pool.at("findings")));
  }
  return advice;
}

}  // namespace poolproof::tests
