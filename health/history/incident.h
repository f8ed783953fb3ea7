#pragma once

#include "health/history/symptoms.h"

namespace rdmastat::history {

// An event with its place.
struct Symptom {
    const HostSummary* host;
    const PortSummary* port;  // Null for one of the whole host.
    const Event* event;
    std::vector<const Job*> jobs = {};  // That used the place at the time.
};

using Symptoms = std::vector<Symptom>;

// Something that followed, such as "job 42 stopped sending" with its time.
struct Consequence {
    std::string text;
    std::optional<double> time = std::nullopt;
};

// One cause, with all that shows it and all that followed from it.
struct Incident {
    Event event;  // Its message is the whole sentence.

    // Where it lies. A rail of several hosts has a port of one of them, and no host.
    const HostSummary* host = nullptr;
    const PortSummary* port = nullptr;

    Symptoms evidence = {};
    Symptoms effects = {};
    Events others = {};  // Like its own, where it is of no port or host.
    std::vector<const Job*> jobs = {};
    std::vector<Consequence> consequences = {};
    std::string looked_at = {};

    Severity severity() const { return event.finding.severity; }
};

// Every event of every host is in one of them. The causes come before what could follow from them.
std::vector<Incident> find_incidents(const Cluster& cluster);

// Gives it its place, its sentence and its advice.
void describe(Incident& incident, const Cluster& cluster);

// Whether one of its jobs, or that job's rail, was slower for it.
bool has_effect(const Incident& incident, const Grid& grid);

// What it did to its jobs and to other ports.
void add_consequences(Incident& incident, const Grid& grid);

// One for each job that slowed or stalled, and which none of them explains.
std::vector<Incident> unexplained_slowdowns(const Cluster& cluster, const std::vector<Incident>& incidents);

}  // namespace rdmastat::history
