#include "tools/html/markup.h"

#include "tools/report/figures.h"
#include "tools/report/valid_text.h"

namespace hcasim::tools::html {

Html Html::text(std::string_view text) {
  std::string source;
  for (const char character : valid_text(text)) {
    switch (character) {
      case '&': source += "&amp;"; break;
      case '<': source += "&lt;"; break;
      case '>': source += "&gt;"; break;
      case '"': source += "&quot;"; break;
      case '\'': source += "&#39;"; break;
      default: source += character;
    }
  }
  return Html{std::move(source)};
}

Html listed(const std::vector<Html>& items) {
  Html list;
  for (std::size_t index = 0; index < items.size(); ++index) {
    if (index > 0) list += Html::text(index + 1 == items.size() ? " and " : ", ");
    list += items[index];
  }
  return list;
}

std::string how_many(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", format_decimal(static_cast<double>(count), 0), noun,
                     count == 1 ? "" : "s");
}

Html paragraph(const Html& sentences) {
  return sentences.empty() ? Html{} : markup("<p>{}</p>\n", sentences);
}

Html aside(const Html& sentences) {
  return sentences.empty() ? Html{} : markup("<p class='aside'>{}</p>\n", sentences);
}

Html table(const Html& headings, const Html& rows) {
  return markup(
      "<div "
      "class='scroll'><table>\n<thead><tr>{}</tr></thead>\n<tbody>\n{}</tbody></table></div>\n",
      headings, rows);
}

}  // namespace hcasim::tools::html
