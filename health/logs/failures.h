#pragma once

#include "health/logs/directory.h"

// Whom the errors of a log point to. rdmastat-report(8) has the rules.
namespace rdmastat::logs {

// A complaint with its ends named.
struct Voice {
    const Complaint* complaint;
    Party from;
    Party about;

    // "no answer from gpu07 (status 12, vendor error 129)".
    std::string text() const;
};

// Names or addresses.
std::string hosts_text(const std::set<std::string>& names);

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
    std::vector<Voice> earliest = {};
    std::vector<Voice> all = {};
};

std::vector<Failure> failures_in(const JobLog& log, const Directory& directory);

}  // namespace rdmastat::logs
