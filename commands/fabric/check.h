#pragma once

#include <functional>
#include <vector>

#include "commands/judging.h"
#include "fabric/checks/checks.h"

// `fabric check`, for a command that takes its words and makes more of the result.
namespace rdmastat::commands {

// Without the target, since a link outside it would look as if it had passed.
std::vector<Slot> fabric_check_slots();

// The checks are those that ran, and those that a file has no data for.
using VerdictUser =
    std::function<void(const fabric::Evidence&, const CheckSet&, const CheckSet&, const Verdict&)>;

// Gathers, judges, calls `use`, and then prints the verdict.
void judge_fabric(Context& context, const Arguments& arguments, const VerdictUser& use);

}  // namespace rdmastat::commands
