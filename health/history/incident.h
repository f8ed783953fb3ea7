#pragma once

#include "health/history/symptoms.h"

namespace rdmastat::history {

// A list of hosts or rails in a sentence is cut after so many characters.
inline constexpr size_t kListWidth = 60;

// An event with its place.
struct Symptom {
    const HostSummary* host;
    const PortSummary* port;  // Null for one of the whole host.
    const Event* event;
    std::vector<const Job*> jobs = {};  // That used the place at the time, or may have.
    bool is_in_fabric = false;          // Its host is a switch.

    // As it was when the event began.
    const Cabling* cabling() const {
        return port != nullptr ? cabling_at(port->cablings, event->when.value_or(Period{}).from) : nullptr;
    }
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

    // Where it lies. A rail of several hosts has a port of one of them, and no host. Nor has a switch's port.
    const HostSummary* host = nullptr;
    const PortSummary* port = nullptr;

    Symptoms evidence = {};
    Symptoms effects = {};
    Events others = {};  // Like its own, where it is of no port or host.
    std::vector<const Job*> jobs = {};
    std::vector<Consequence> consequences = {};
    std::string looked_at = {};

    // The one or two ports whose cables are suspect, or else the switch that all of its ports lead to.
    Symptoms cables = {};
    const FabricPort* shared_switch = nullptr;

    bool is_in_fabric() const { return !evidence.empty() && evidence.front().is_in_fabric; }

    Severity severity() const { return event.finding.severity; }
};

// Every event of every host is in one of them. The causes come before what could follow from them.
std::vector<Incident> find_incidents(const Cluster& cluster);

// Gives it its place, its sentence and its advice.
void describe(Incident& incident, const Cluster& cluster);

// The part of that which fills in `cables` and `shared_switch`.
void name_cables(Incident& incident);

// Whether one of its jobs, or that job's rail, was slower for it.
bool has_effect(const Incident& incident, const Grid& grid);

// What it did to its jobs and to other ports.
void add_consequences(Incident& incident, const Grid& grid);

// One for each job that slowed or stalled, and which none of them explains.
std::vector<Incident> unexplained_slowdowns(const Cluster& cluster, const std::vector<Incident>& incidents);

}  // namespace rdmastat::history
