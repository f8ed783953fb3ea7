#pragma once

#include <deque>

#include "health/history/report.h"
#include "health/logs/failures.h"

namespace rdmastat::logs {

// Puts a log's failures into a report, which then points into this.
class LogIncidents {
public:
    explicit LogIncidents(const Directory& directory) : directory_(directory) {}

    // Under the recorded cause that explains it, or else as a cause of its own.
    void add(const Failure& failure, const history::Cluster& cluster,
             std::vector<history::Incident>& incidents);

private:
    history::Symptom symptom_at(const Party& party, history::Event event, const history::Cluster& cluster);
    history::Incident incident_of(const Failure& failure, const history::Cluster& cluster);
    void add_victims(const Failure& failure, bool is_recorded, const history::Cluster& cluster,
                     history::Incident& incident);
    bool lies_at(const history::Incident& incident, const Party& party) const;
    int fit_of(const history::Incident& incident, const Failure& failure) const;

    const Directory& directory_;
    std::map<std::string, const history::HostSummary*> recorded_;
    std::map<std::string, history::HostSummary> hosts_;  // That no recording has.
    std::map<std::pair<std::string, std::string>, history::PortSummary> ports_;
    std::deque<history::Event> events_;
};

}  // namespace rdmastat::logs
