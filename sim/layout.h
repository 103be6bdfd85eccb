#pragma once

#include <algorithm>
#include <array>
#include <boost/endian/conversion.hpp>
#include <boost/integer.hpp>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "sim/bytes.h"
#include "sim/invariant.h"

namespace hcasim::sim {

// A hardware structure, big-endian by default, whose fields are declared once, as types:
//
//   struct Segment : Layout<Segment, 16> {
//     using qpn = Bits<Qpn, 0x04, 31, 8>;
//   };
//   segment.set<Segment::qpn>(qpn);
//
// A field of another structure, or one that lies outside this one, does not compile.
template <typename Self, std::size_t Size, boost::endian::order Order = boost::endian::order::big>
struct Layout {
  static constexpr std::uint32_t size = Size;

  // Bits Msb to Lsb of the `Width`-byte integer at byte `Offset`.
  template <typename T, std::size_t Offset, std::size_t Width, unsigned Msb, unsigned Lsb>
  struct Field {
    static_assert(Offset + Width <= Size && Lsb <= Msb && Msb < 8 * Width);
    using Owner = Self;
    using Type = T;
    using Word = typename boost::uint_t<8 * Width>::exact;
    static constexpr std::size_t offset = Offset;
    static constexpr std::size_t width = Width;
    static constexpr unsigned shift = Lsb;
    static constexpr std::uint64_t max = ~std::uint64_t{0} >> (63 - Msb + Lsb);
  };

  template <typename T, std::size_t Offset, unsigned Msb = 31, unsigned Lsb = 0>
  using Bits = Field<T, Offset, 4, Msb, Lsb>;
  template <std::size_t Offset, unsigned Bit>
  using Flag = Field<bool, Offset, 4, Bit, Bit>;
  template <typename T, std::size_t Offset, unsigned Msb = 7, unsigned Lsb = 0>
  using Byte = Field<T, Offset, 1, Msb, Lsb>;
  template <typename T, std::size_t Offset, unsigned Msb = 15, unsigned Lsb = 0>
  using Half = Field<T, Offset, 2, Msb, Lsb>;
  template <typename T, std::size_t Offset, unsigned Msb = 63, unsigned Lsb = 0>
  using Quad = Field<T, Offset, 8, Msb, Lsb>;

  // Reads the structure from the start of `source`.
  static Self from(ConstBytes source) {
    invariant(source.size() >= Size, "a structure is read whole");
    Self self;
    std::copy_n(source.begin(), Size, self.bytes.begin());
    return self;
  }

  // Writes the structure at the start of `target`, and returns what follows it.
  Bytes store(Bytes target) const {
    invariant(target.size() >= Size, "a structure is written whole");
    std::copy_n(bytes.begin(), Size, target.begin());
    return target.subspan(Size);
  }

  template <typename F>
  typename F::Type get() const {
    return static_cast<typename F::Type>((word<F>() >> F::shift) & F::max);
  }

  template <typename F>
  void set(typename F::Type value) {
    const auto number = static_cast<std::uint64_t>(value);
    invariant(number <= F::max, "a value fits its field");
    const std::uint64_t merged = (word<F>() & ~(F::max << F::shift)) | (number << F::shift);
    boost::endian::endian_store<typename F::Word, F::width, Order>(
        &bytes[F::offset], static_cast<typename F::Word>(merged));
  }

  std::array<std::uint8_t, Size> bytes{};

 private:
  template <typename F>
  std::uint64_t word() const {
    static_assert(std::is_same_v<typename F::Owner, Self>, "the field is another structure's");
    return boost::endian::endian_load<typename F::Word, F::width, Order>(&bytes[F::offset]);
  }
};

}  // namespace hcasim::sim
