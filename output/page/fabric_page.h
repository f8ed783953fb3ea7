#pragma once

#include <string>

#include "fabric/checks/checks.h"
#include "health/verdict.h"

// The page of `fabric report`.
namespace rdmastat::output {

struct PageFacts {
    const fabric::Evidence& evidence;
    const CheckSet& checks;   // Those that ran.
    const CheckSet& dropped;  // Those that were asked for, and that the file has no data for.
    const Verdict& verdict;
    std::optional<std::string> file;  // That was judged, in place of a live fabric.
};

// The mildest findings are only counted where they would take it past 5 MB.
std::string fabric_page_text(const PageFacts& facts);

}  // namespace rdmastat::output
