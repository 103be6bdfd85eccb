#pragma once

#include <cstdint>

// References between the parts of a scenario. Each is a valid position in the list that it names.
namespace hcasim::scenarios {

enum class NodeIndex : std::uint32_t {};
enum class PdIndex : std::uint32_t {};
enum class QpIndex : std::uint32_t {};
enum class SrqIndex : std::uint32_t {};
enum class RegionIndex : std::uint32_t {};
enum class FastRegionIndex : std::uint32_t {};
enum class WindowIndex : std::uint32_t {};

}  // namespace hcasim::scenarios
