#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "scenarios/engine/grammar/form.h"

// The schemas of single values, and of maps of them.
//
// The loader sees every scalar as text, while a validator sees what YAML makes of it: 1_000 may be
// a number or a string, and so may a name. So these take both. They also take null, which may stand
// where a sweep puts its values.
namespace hcasim::tools::schema {

namespace grammar = scenarios::grammar;
using Json = nlohmann::ordered_json;

// To something in "definitions".
Json refer_to(std::string_view path);

// What the others refer to: count, size, time and so on.
Json scalar_definitions();

// Matches a choice's word in any letter case.
std::string any_case(std::string_view word);

// With its description and default. A section refers to the definition of its own name.
Json schema_of(const grammar::Key& key);
Json schema_of(const grammar::Form& form);

// A map that may be left empty, and has no keys but these.
Json closed_map(Json properties);

}  // namespace hcasim::tools::schema
