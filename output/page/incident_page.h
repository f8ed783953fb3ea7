#pragma once

#include <span>
#include <string>

#include "fabric/sweep.h"
#include "health/history/report.h"

// The page of `report ... output`.
namespace rdmastat::output {

// To stay under 5 MB, the heat map gets wider columns. What is left out even so is counted on the page.
std::string incident_page_text(const history::Report& report, std::span<const fabric::Sweep> fabrics);

}  // namespace rdmastat::output
