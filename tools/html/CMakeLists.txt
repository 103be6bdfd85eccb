find_file(CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js DOC "Chart.js 3" REQUIRED)
find_file(CHART_JS_LICENCE copyright PATHS /usr/share/doc/libjs-chart.js NO_DEFAULT_PATH
          DOC "Its licence, which each report with charts carries" REQUIRED)

# Reads a file for assets.cc.in. A change to the file configures the build again.
macro(read_asset variable file)
  file(READ ${file} ${variable})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
endmacro()

read_asset(page assets/page.html)
read_asset(style assets/report.css)
read_asset(script assets/report.js)
read_asset(chart_js ${CHART_JS})
read_asset(chart_js_licence ${CHART_JS_LICENCE})
configure_file(assets.cc.in assets.cc @ONLY)

target_sources(hcasim_tools PRIVATE
  ${CMAKE_CURRENT_BINARY_DIR}/assets.cc
  breakdown.cc
  chart.cc
  comparison.cc
  conclusion.cc
  distributions.cc
  ladder.cc
  markup.cc
  messages.cc
  overview.cc
  page.cc
  palette.cc
  point_table.cc
  quantity.cc
  report_html.cc
  sensitivity.cc
  standings.cc
  sweep_view.cc
  swept_key.cc
  trends.cc
)
