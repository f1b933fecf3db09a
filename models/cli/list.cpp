// pool-check list
#include <fmt/format.h>

#include <iostream>
#include <memory>

#include "cli/commands.hpp"
#include "pool/scenario/files.hpp"
#include "pool/scenario/property.hpp"
#include "support/table.hpp"

namespace poolproof::cli {
namespace {

void print_vocabulary() {
  const std::size_t width = report::terminal_width();
  std::cout << "\nVariants, and the repairs that --without can switch off:\n";
  for (const NamedVariant& named : named_variants) {
    std::vector<std::string_view> repairs;
    for (std::size_t i = 0; i < repair_names.size(); ++i) {
      if (named.variant.has(static_cast<Repair>(i))) repairs.push_back(repair_names.at(i));
    }
    std::cout << "  " << named.name << '\n'
              << wrapped(fmt::format("{}", fmt::join(repairs, ", ")), width, "      ");
  }
  std::cout << "\nProperties:\n"
            << wrapped(fmt::format("{}", fmt::join(scenario::property::all, ", ")), width, "  ");
}

report::Status list_scenarios(const std::vector<std::string>& arguments) {
  require_distinct(scenario::input_files(arguments), {});
  const scenario::Selection selection = scenario::load_all(arguments);
  std::vector<Row> rows;
  for (const scenario::ScenarioFile& file : selection.files) {
    rows.push_back({"  " + file.name, file.scenario.description});
  }
  if (!rows.empty()) std::cout << "Scenarios:\n" << text_table(rows);
  if (arguments.empty()) print_vocabulary();
  std::cout.flush();
  for (const std::string& error : selection.errors) std::cerr << error << '\n';
  return selection.errors.empty() ? report::Status::expected : report::Status::bad_input;
}

}  // namespace

report::Action define_list(CLI::App& command) {
  const auto files = std::make_shared<std::vector<std::string>>();
  report::add_value(command, "scenarios", "", *files,
                    "Files or folders, in place of the catalogue");
  command.footer(R"(Examples:
  pool-check list                            All the names that the other subcommands take
  pool-check list scenarios/                 Read your files without searching them)");
  return [files] { return list_scenarios(*files); };
}

}  // namespace poolproof::cli
