#include "report/page.hpp"

#include "report/json_reading.hpp"
#include "report/page_parts.hpp"
#include "report/result.hpp"

namespace poolproof::report {

std::string to_html(const TraceFile& file, std::string_view outcome) {
  const json::Json view{{"variant", variant_label(file.variant, file.without)},
                        {"eventful", eventful_steps(file.trace)},
                        {"outcome", outcome}};
  std::string page(page_before_data);
  // Only a "<" can end the element that holds the data, and JSON has them only inside strings.
  for (const char c : fmt::format("[{}, {}]", to_json(file), json::dump(view, -1))) {
    page += c == '<' ? std::string_view("\\u003c") : std::string_view(&c, 1);
  }
  return page.append(page_after_data);
}

}  // namespace poolproof::report
