#pragma once

#include <string>

#include "cli/parser.h"

// The words that exclude or need each other.
namespace rdmastat::cli {

// Throws if a word of this complete line stands with one that it excludes, or without one that it needs.
void require_company(const Invocation& invocation);

// For help: " Not with interval." It names only what the command takes.
std::string company_text(const Company& company, const Grammar& grammar, const Command& command);

}  // namespace rdmastat::cli
