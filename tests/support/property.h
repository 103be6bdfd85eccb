#pragma once

#include <rapidcheck.h>

#include <catch2/catch.hpp>
#include <sstream>
#include <utility>

namespace hcasim::test {

// Checks a RapidCheck property from a fixed seed, so that every run tries the same cases.
template <typename Property>
void check_property(Property property, int cases = 200) {
  rc::detail::TestParams parameters;
  parameters.seed = 1;
  parameters.maxSuccess = cases;
  const auto result =
      rc::detail::checkTestable(std::move(property), rc::detail::TestMetadata{}, parameters);
  std::ostringstream message;
  rc::detail::printResultMessage(result, message);
  INFO(message.str());
  CHECK(result.template is<rc::detail::SuccessResult>());
}

// From `min` to `max` inclusive, over the whole range from the first case on.
template <typename T>
T pick(T min, T max) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<T>(min, max + 1));
}

}  // namespace hcasim::test
