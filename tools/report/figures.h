#pragma once

#include <optional>
#include <string>
#include <string_view>

// Numbers as reports show them.
namespace hcasim::tools {

// The decimals that suit a metric's unit.
int decimals_of(std::string_view name);
// A metric, with those decimals and with commas between thousands.
std::string format_metric(std::string_view name, double value);
std::string format_decimal(double value, int decimals);

// From a reference: "+0.25" and "-14.3%". What rounds to nothing has no sign.
std::string format_difference(double value, double reference, int decimals);
std::string format_change(double value, double reference);

// Nothing unless all of the text is one finite number.
std::optional<double> number_in(std::string_view text);

}  // namespace hcasim::tools
