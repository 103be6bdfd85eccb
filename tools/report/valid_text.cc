#include "tools/report/valid_text.h"

#include <boost/locale/utf.hpp>
#include <iterator>

namespace hcasim::tools {
namespace {

using boost::locale::utf::code_point;

constexpr code_point replacement_character = 0xfffd;
constexpr code_point control_pictures = 0x2400;

code_point stand_in(code_point character) {
  if (character == '\t' || character == '\n') return character;
  if (character < ' ') return control_pictures + character;
  const bool is_high_control = character >= 0x7f && character <= 0x9f;
  const bool is_barred_from_xml = character == 0xfffe || character == 0xffff;
  return is_high_control || is_barred_from_xml ? replacement_character : character;
}

}  // namespace

std::string valid_text(std::string_view bytes) {
  namespace utf = boost::locale::utf;
  std::string text;
  for (auto at = bytes.begin(); at != bytes.end();) {
    const auto first = at;
    code_point character = utf::utf_traits<char>::decode(at, bytes.end());
    if (character == utf::illegal || character == utf::incomplete) {
      character = replacement_character;
      at = first + 1;
    }
    utf::utf_traits<char>::encode(stand_in(character), std::back_inserter(text));
  }
  return text;
}

}  // namespace hcasim::tools
