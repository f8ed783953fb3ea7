#pragma once

#include "fabric/topology.h"

// A plan may call ports by their labels, and only the switch itself tells their numbers.
namespace rdmastat::fabric {

// Gives the plan's ports the numbers and labels that they have in the fabric. A switch that is not there
// stays as it is. Throws if one has no port with a planned label.
void number_planned_ports(Topology& plan, const Topology& found);

// For a plan that stands in for a fabric. Throws unless its labels are those of a Quantum-2.
void number_planned_ports(Topology& plan);

}  // namespace rdmastat::fabric
