#include "tools/html/page.h"

#include <map>

#include "tools/html/assets.h"
#include "tools/report/wrap.h"

namespace hcasim::tools::html {
namespace {

constexpr std::size_t longest_title = 200;

// Replaces each {{name}}, in one pass, so that a user's text is never taken for a name.
std::string fill_slots(std::string_view form, const std::map<std::string_view, Html>& slots) {
  std::string filled;
  for (std::size_t open = form.find("{{"); open != form.npos; open = form.find("{{")) {
    const std::size_t close = form.find("}}", open);
    filled += form.substr(0, open);
    filled += slots.at(form.substr(open + 2, close - open - 2)).source();
    form.remove_prefix(close + 2);
  }
  return filled += form;
}

Html asset(std::string_view source) { return Html::trusted(std::string{source}); }

Html chart_scripts() {
  return markup("<script>\n{}</script>\n<script>\n{}</script>", asset(assets::chart_js),
                asset(assets::script));
}

Html chart_licence() {
  return markup(
      "<details><summary>Charts are drawn by Chart.js, under the MIT licence.</summary>"
      "<pre>{}</pre></details>",
      assets::chart_js_licence);
}

}  // namespace

std::string render(const Page& page) {
  Html contents;
  Html sections;
  for (const Section& section : page.sections) {
    if (section.body.empty()) continue;
    if (!sections.empty()) contents += markup("<a href='#{}'>{}</a>", section.id, section.title);
    sections += markup("<section id='{}'>\n<h2>{}</h2>\n{}</section>\n", section.id, section.title,
                       section.body);
  }
  const bool has_charts = sections.source().find("<canvas") != std::string::npos;
  return fill_slots(assets::page, {{"title", Html::text(shorten(page.title, longest_title))},
                                   {"verdict", Html::text(page.passed ? "passed" : "failed")},
                                   {"style", asset(assets::style)},
                                   {"introduction", page.introduction},
                                   {"contents", contents},
                                   {"sections", sections},
                                   {"version", Html::text(assets::version)},
                                   {"licence", has_charts ? chart_licence() : Html{}},
                                   {"scripts", has_charts ? chart_scripts() : Html{}}});
}

}  // namespace hcasim::tools::html
