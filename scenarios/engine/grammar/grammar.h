#pragma once

#include "scenarios/engine/grammar/form.h"

// Every key of a scenario and of a preset file. The loader refuses any other, and the JSON Schema
// is written from these tables: after changing one, run tools/schema/run.
namespace hcasim::scenarios::grammar {

const Form& scenario();
// The sections that say which scenario this is, and so cannot be swept.
std::span<const std::string_view> unswept_sections();

// These two also take the parameters that presets::parameters_of lists.
const Form& node();
const Form& fabric_section();

Forms faults();
Forms workloads();
// Of one metric in `expect`.
const Form& bounds();

// Each is named after the section that declares such objects.
Forms objects();
// The steps that post to a send queue, and the rest.
Forms posts();
Forms other_steps();
const Form& key_reference();

const Form& preset_file();
const Form& preset_setting();

}  // namespace hcasim::scenarios::grammar
