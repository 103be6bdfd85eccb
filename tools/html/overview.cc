#include "tools/html/overview.h"

#include <cctype>

#include "tools/html/messages.h"
#include "tools/html/page.h"
#include "tools/html/sections.h"
#include "tools/report/wrap.h"

namespace hcasim::tools {
namespace html {
namespace {

constexpr std::size_t longest_scenario_name = 200;

// A file's name may have a `#` or a `?`, or begin like `javascript:`.
std::string relative_url(const std::filesystem::path& path) {
  constexpr std::string_view plain_marks = "/-_.";
  std::string url;
  for (const char character : path.string()) {
    const auto byte = static_cast<unsigned char>(character);
    const bool is_plain = std::isalnum(byte) != 0 || plain_marks.find(character) != url.npos;
    url += is_plain ? std::string{character} : fmt::format("%{:02X}", byte);
  }
  return url;
}

Html scenario_entry(const ListedScenario& scenario, const Sheet& sheet) {
  const std::string report = relative_url(scenario.folder / "report.html");
  const SweepView view{*scenario.outcome};
  return markup("<h3><a href='{}'>{}</a></h3>\n", report,
                shorten(sheet.name, longest_scenario_name)) +
         aside(markup("{}, {}", scenario.folder.string(), how_many(sheet.rows.size(), "point"))) +
         troubles(sheet, "point", report) + conclusion(view) + calibration_caveats(view.outcome());
}

Html overall_conclusion(std::size_t failed, std::size_t all) {
  if (failed == 0) return paragraph(markup("All {} passed.", how_many(all, "scenario")));
  return paragraph(markup("<a class='alarm' href='#failed'>{} of {} did not pass</a>.", failed,
                          how_many(all, "scenario")));
}

Page overview_page(const std::vector<ListedScenario>& scenarios) {
  Html passed;
  Html failed;
  std::size_t failures = 0;
  for (const ListedScenario& scenario : scenarios) {
    const Sheet sheet = sheet_of(*scenario.outcome);
    if (is_clean(sheet)) {
      passed += scenario_entry(scenario, sheet);
    } else {
      failed += scenario_entry(scenario, sheet);
      ++failures;
    }
  }
  return {how_many(scenarios.size(), "scenario"),
          failures == 0,
          {},
          {{"conclusion", "Conclusion", overall_conclusion(failures, scenarios.size())},
           {"failed", "Did not pass", failed},
           {"passed", "Passed", passed}}};
}

}  // namespace
}  // namespace html

std::string overview_html(const std::vector<ListedScenario>& scenarios) {
  return render(html::overview_page(scenarios));
}

}  // namespace hcasim::tools
