#pragma once

#include "health/logs/voices.h"

// Whom the errors of a log point to. rdmastat-report(8) has the rules.
namespace rdmastat::logs {

// Errors that follow each other closely, and their cause as far as they show it.
struct Failure {
    Severity severity = Severity::kWarning;
    std::string message = {};
    std::string advice = {};
    std::string doubt = {};  // What the log leaves open.
    std::vector<Party> suspects = {};
    bool is_decided = false;  // All of the suspects are the cause, and not just one of them.
    bool is_of_network = true;
    std::optional<Period> when = std::nullopt;  // Of the earliest errors.
    Voices earliest = {};
    Voices all = {};
};

std::vector<Failure> failures_in(const JobLog& log, const Directory& directory);

}  // namespace rdmastat::logs
