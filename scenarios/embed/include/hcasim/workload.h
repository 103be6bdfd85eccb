#pragma once

// For a workload in C++: embed::Setup, embed::Testbed and the verbs.
#include "scenarios/embed/workload/testbed.h"
