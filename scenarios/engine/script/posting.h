#pragma once

#include "scenarios/engine/script/objects.h"

// The steps that ask something of the provider or the driver. Keys and ranges go to the card as
// written, right or wrong. Each throws Failure if the call does not end as the step says.
namespace hcasim::scenarios {

void post(ScriptObjects& objects, const Post& step);
void post(ScriptObjects& objects, const Receive& step);
void release(ScriptObjects& objects, const Release& step);

}  // namespace hcasim::scenarios
