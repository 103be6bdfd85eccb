#pragma once

#include "scenarios/engine/script/objects.h"

// The steps that check something. Each throws a Failure that gives the expected and the actual,
// and the story of any key that was refused on the way.
namespace hcasim::scenarios {

void expect(ScriptObjects& objects, const ExpectCompletion& step);
void expect(ScriptObjects& objects, const ExpectEvent& step);
void expect(ScriptObjects& objects, const ExpectMemory& step);

}  // namespace hcasim::scenarios
