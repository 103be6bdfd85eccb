#include "tools/html/report_html.h"

#include "tools/html/messages.h"
#include "tools/html/page.h"
#include "tools/html/point_table.h"
#include "tools/html/sections.h"
#include "tools/report/wrap.h"

namespace hcasim::tools {
namespace html {
namespace {

constexpr std::size_t longest_introduction = 2000;

Html introduction(const scenarios::Study& study) {
  std::string pinned;
  for (const scenarios::Axis& axis : study.axes()) {
    if (axis.values.size() > 1) continue;
    pinned += (pinned.empty() ? "With " : ", ") + axis.path + "=" + to_string(*axis.values.front());
  }
  return paragraph(Html::text(shorten(study.description(), longest_introduction))) +
         paragraph(Html::text(shorten(pinned, longest_introduction)));
}

Html all_passed(const Sheet& sheet, std::string_view noun) {
  if (!is_clean(sheet)) return {};
  if (sheet.rows.size() == 1) return markup("The {} passed.", noun == "point" ? "run" : noun);
  return markup("All {} passed.", how_many(sheet.rows.size(), noun));
}

// What went wrong comes before the results, which it may have spoilt.
Html scenario_conclusion(const SweepView& view, const Sheet& sheet) {
  Html status = all_passed(sheet, "point");
  if (!status.empty() && view.outcome().drift) status += markup(" The results match the baseline.");
  if (!note_list(sheet, "point").empty()) {
    status += markup(" <a href='#notes'>The notes</a> bear on these results.");
  }
  return troubles(sheet, "point") + rules_summary(sheet) + conclusion(view) + paragraph(status) +
         caveats(view);
}

std::string trends_title(const SweepView& view) {
  std::string title = view.headlines().front().title();
  if (view.headlines().size() == 2) title += " and " + view.headlines().back().name;
  return view.headlines().size() > 2 ? "Across the sweep" : title;
}

Page scenario_page(const Outcome& outcome, const Sheet& sheet) {
  const SweepView view{outcome};
  return {sheet.name,
          is_clean(sheet),
          introduction(outcome.study),
          {{"conclusion", "Conclusion", scenario_conclusion(view, sheet)},
           {"failures", "Failures", failure_list(sheet, "point")},
           {"baseline", "Differences from the baseline", drift_list(sheet, "point")},
           {"trends", trends_title(view), trends(view)},
           {"breakdown", "Where the time goes", breakdown(view)},
           {"distributions", "Distributions", distributions(view)},
           {"sensitivity", "Sensitivity", sensitivity(view)},
           {"ladder", "One I/O, step by step", ladders(view)},
           {"findings", "Findings", finding_list(sheet, "point")},
           {"notes", "Notes", note_list(sheet, "point")},
           {"points", sheet.rows.size() == 1 ? "Metrics" : "Points", point_table(sheet, &view)}}};
}

// `exec` has one row, the program, which has no parameters. `validate` has one for each case.
Page checks_page(const Sheet& sheet) {
  const bool is_program = sheet.rows.size() == 1 && sheet.rows.front().params.empty();
  const std::string_view noun = is_program ? "program" : "case";
  return {sheet.name,
          is_clean(sheet),
          {},
          {{"conclusion", "Conclusion",
            troubles(sheet, noun) + paragraph(all_passed(sheet, noun)) + rules_summary(sheet)},
           {"findings", "Findings", finding_list(sheet, noun)},
           {"failures", "Failures", failure_list(sheet, noun)},
           {"notes", "Notes", note_list(sheet, noun)},
           {"points", sheet.rows.size() == 1 ? "Metrics" : "Cases", point_table(sheet)}}};
}

}  // namespace
}  // namespace html

std::string report_html(const Outcome& outcome, const Sheet& sheet) {
  return render(html::scenario_page(outcome, sheet));
}

std::string report_html(const Sheet& sheet) { return render(html::checks_page(sheet)); }

}  // namespace hcasim::tools
