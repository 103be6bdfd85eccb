#pragma once

#include <catch2/catch.hpp>
#include <string>
#include <type_traits>

#include "sim/names.h"

namespace hcasim::test {

template <typename T>
concept NamedEnum = std::is_enum_v<T> && requires(T value) {
  names(value);
};

}  // namespace hcasim::test

// A failed check shows an enumerator's name.
template <hcasim::test::NamedEnum T>
struct Catch::StringMaker<T> {
  static std::string convert(T value) { return std::string{hcasim::sim::name_of(value)}; }
};
