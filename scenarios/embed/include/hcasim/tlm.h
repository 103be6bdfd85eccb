#pragma once

// For a SystemC platform: embed::Setup, the modules Fabric, Card and Processor, and the verbs.
#include "scenarios/embed/tlm/card.h"
#include "scenarios/embed/tlm/fabric.h"
#include "scenarios/embed/tlm/processor.h"
