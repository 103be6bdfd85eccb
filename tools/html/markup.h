#pragma once

#include <fmt/format.h>

#include <concepts>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace hcasim::tools::html {

// Markup, as opposed to text. Text gets into it only by being escaped.
class Html {
 public:
  Html() = default;
  // For what the project wrote, and never for what a user did.
  static Html trusted(std::string source) { return Html{std::move(source)}; }
  // Safe between tags and in a quoted attribute.
  static Html text(std::string_view text);

  const std::string& source() const { return source_; }
  bool empty() const { return source_.empty(); }
  Html& operator+=(const Html& more) {
    source_ += more.source_;
    return *this;
  }
  friend Html operator+(Html first, const Html& second) { return first += second; }

 private:
  explicit Html(std::string source) : source_{std::move(source)} {}

  std::string source_;
};

inline std::string source_of(const Html& html) { return html.source(); }
inline std::string source_of(std::string_view text) { return Html::text(text).source(); }
inline std::string source_of(double coordinate) { return fmt::format("{:.1f}", coordinate); }
std::string source_of(std::integral auto number) { return std::to_string(number); }

// Fills each {} of a literal pattern. Arguments that are text are escaped, and Html is not.
template <typename... Arguments>
Html markup(const char* pattern, const Arguments&... arguments) {
  return Html::trusted(fmt::format(fmt::runtime(pattern), source_of(arguments)...));
}

// "a", "a and b", "a, b and c".
Html listed(const std::vector<Html>& items);
// "1 point", "2,000 points".
std::string how_many(std::size_t count, std::string_view noun);

// Both are empty if the sentences are. An aside is in small print.
Html paragraph(const Html& sentences);
Html aside(const Html& sentences);
// A table that scrolls sideways if the window is too narrow for it.
Html table(const Html& headings, const Html& rows);

}  // namespace hcasim::tools::html
