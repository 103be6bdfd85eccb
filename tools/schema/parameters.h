#pragma once

#include <vector>

#include "scenarios/engine/grammar/form.h"

// The parameters of presets, as keys of the grammar.
namespace hcasim::tools::schema {

namespace grammar = scenarios::grammar;

std::vector<grammar::Key> node_parameters();

// With both their own keys and their parameters.
grammar::Form whole_node();
grammar::Form whole_fabric();

}  // namespace hcasim::tools::schema
