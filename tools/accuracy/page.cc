#include "tools/accuracy/page.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "scenarios/engine/load/text.h"
#include "tools/accuracy/errors.h"
#include "tools/accuracy/plot.h"
#include "tools/accuracy/tables.h"

namespace hcasim::tools::accuracy {
namespace {

std::string folded(std::string_view summary, std::string_view text) {
  return fmt::format("<details><summary>{}</summary>\n\n{}\n</details>\n", summary, text);
}

std::string census(const Catalogue& catalogue) {
  std::size_t simulated = 0;
  std::size_t skipped = 0;
  std::size_t directions = 0;
  for (const Series& series : catalogue.series) {
    for (const Row& row : series.rows) ++(row.simulated ? simulated : skipped);
  }
  for (const Contrast& contrast : catalogue.contrasts) directions += contrast.ids.size();
  return fmt::format(
      "Of {} published figures, {} are simulated, {} give a [direction](#invalidation), and {} "
      "[cannot be run](#not-simulated).\n",
      simulated + skipped + directions, simulated, directions, skipped);
}

std::string credits(const Catalogue& catalogue) {
  Grid grid{
      {{.heading = "Rows", .align = Align::left}, {.heading = "Source", .align = Align::left}}};
  for (const Source& source : catalogue.sources) {
    std::string title;
    for (const char letter : source.title) {
      if (letter == '[' || letter == ']') title += '\\';
      title += letter;
    }
    grid.rows.push_back({source.key, source.address.empty()
                                         ? title + ". No address is known"
                                         : fmt::format("[{}]({})", title, source.address)});
  }
  return grid.for_markdown();
}

// The held-out rows of the groups that have a target.
std::string headline(const Catalogue& catalogue) {
  Grid grid{{{.heading = "ConnectX-3, on published figures that it was not tuned to",
              .align = Align::left},
             {.heading = "Mean error"},
             {.heading = "Worst"}}};
  for (const Errors& errors : summarize(catalogue)) {
    if (!errors.group->target || errors.use != Use::check) continue;
    grid.rows.push_back({errors.group->title, errors.rows > 1 ? format_percent(errors.mean) : "",
                         format_percent(errors.worst)});
  }
  return grid.for_markdown();
}

}  // namespace

std::string simulated_rows(const Catalogue& catalogue) {
  std::string folds;
  for (const Group& group : catalogue.groups) {
    std::vector<std::string> tables;
    for (Series series : catalogue.series) {
      std::erase_if(series.rows,
                    [&](const Row& row) { return !row.simulated || row.group != group.key; });
      if (series.rows.empty()) continue;
      tables.push_back(fmt::format("**{}.**{}{}\n\n{}", series.title,
                                   series.note.empty() ? "" : " ", series.note,
                                   series_grid(series).for_markdown()));
    }
    if (!tables.empty()) folds += folded(group.title, fmt::format("{}", fmt::join(tables, "\n")));
  }
  return folds;
}

std::string with_part(std::string page, std::string_view name, std::string_view text) {
  const std::string opening = fmt::format("<!-- begin {} -->", name);
  const std::string closing = fmt::format("<!-- end {} -->", name);
  const std::size_t begin = page.find(opening);
  const std::size_t end = page.find(closing, begin);
  if (end == std::string::npos) {
    throw std::runtime_error{fmt::format("a page lacks '{}' followed by '{}'", opening, closing)};
  }
  return page.replace(begin, end - begin, fmt::format("{}\n\n{}\n", opening, text));
}

std::vector<Document> documents(const Catalogue& catalogue, const std::filesystem::path& root) {
  const std::filesystem::path page_file = root / "docs/accuracy.md";
  std::string page = scenarios::read_bytes(page_file);
  page = with_part(page, "targets", targets_grid(catalogue).for_markdown());
  page = with_part(page, "groups", groups_grid(catalogue).for_markdown());
  page = with_part(page, "directions", contrasts_grid(catalogue).for_markdown());
  page = with_part(page, "rows", census(catalogue) + '\n' + simulated_rows(catalogue));
  page = with_part(page, "skipped", skipped_grid(catalogue).for_markdown());
  page = with_part(page, "sources", credits(catalogue));

  const std::filesystem::path readme = root / "README.md";
  std::vector<Document> all{
      {page_file, page},
      {readme, with_part(scenarios::read_bytes(readme), "accuracy", headline(catalogue))}};
  for (const Plot& plot : catalogue.plots) {
    all.push_back({root / "docs/accuracy" / (plot.name + ".svg"), draw(plot, catalogue)});
  }
  return all;
}

}  // namespace hcasim::tools::accuracy
