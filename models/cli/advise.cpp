// pool-check advise
#include <memory>

#include "cli/advise_report.hpp"
#include "cli/commands.hpp"
#include "cli/options.hpp"
#include "pool/advise/flags.hpp"

namespace poolproof::cli {
namespace {

constexpr const char* advise_examples = R"(Examples:
  pool-check advise conf/server.xml          Tomcat's executors and connectors
  pool-check advise application*.yml         Spring Boot's pools, under each profile
  pool-check advise application.properties --profile prod --set THREADS=50
  pool-check advise --core 4 --max 4         Executors.newFixedThreadPool(4)
  pool-check advise --pool tomcat --core 10 --max 200 --rejection caller-runs

The exit status is 0 if it could answer, whether or not findings apply.)";

struct AdviseOptions : AdviceRun {
  advise::Flags flags;
};

report::Status give_advice(const AdviseOptions& options) {
  const Budget budget(options.time_limit);
  return publish_advice(advise::read_request(options.files, options.flags, budget), options,
                        budget);
}

}  // namespace

report::Action define_advise(CLI::App& command) {
  const auto options = std::make_shared<AdviseOptions>();
  advise::Flags& flags = options->flags;
  report::add_value(command, "files", "", options->files,
                    "server.xml, or Spring Boot's .properties or .yml");
  report::add_list(command, "--profile", "NAME", flags.profiles, "Spring's active profile");
  report::add_value(command, "--set", "NAME=VALUE", flags.values,
                    "A placeholder, a Spring key or an environment variable; may be repeated")
      ->allow_extra_args(false);
  report::add_value(command, "--pool", "jdk|tomcat", flags.pool,
                    "Whose constructor (default: jdk)");
  report::add_value(command, "--core", "N", flags.core, "Its core size");
  report::add_value(command, "--max", "N", flags.max, "Its maximum size");
  report::add_value(command, "--queue", "N|unbounded", flags.queue,
                    "Its queue's capacity; 0 is a SynchronousQueue (default: unbounded)");
  report::add_value(command, "--keep-alive", "TIME", flags.keep_alive,
                    "Such as 0 or 60s (default: 60s)");
  command.add_flag("--core-timeout", flags.core_timeout, "It has allowCoreThreadTimeOut(true)");
  command.add_flag("--renewal", flags.renewal, "Something calls Tomcat's contextStopping on it");
  report::add_value(command, "--rejection", "POLICY", flags.rejection,
                    "Of every pool: abort (the default), caller-runs, discard or discard-oldest");
  report::add_value(command, "--tomcat-version", "X.Y.Z", flags.tomcat_version,
                    "Default: the latest");
  command.add_flag("--no-search", options->no_search,
                   "Answer by the rules alone, and write no scenario");
  add_out_and_jobs(command, options->out, options->jobs, "poolproof-advice",
                   "the scaled scenarios");
  report::add_common_flags(command, *options);
  command.footer(advise_examples);
  return [options] { return give_advice(*options); };
}

}  // namespace poolproof::cli
