#pragma once

#include <string_view>

// The files in assets/ and Debian's Chart.js, as they were when hcasim was built.
namespace hcasim::tools::html::assets {

extern const std::string_view page;
extern const std::string_view style;
extern const std::string_view script;
extern const std::string_view chart_js;
extern const std::string_view chart_js_licence;
extern const std::string_view version;

}  // namespace hcasim::tools::html::assets
