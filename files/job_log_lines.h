#pragma once

#include <map>
#include <string>
#include <string_view>
#include <tuple>

#include "cli/times.h"
#include "health/logs/job_log.h"

namespace rdmastat::files {

// Finds the messages of NCCL and UCX in any text, whatever launchers have put around them.
class LogParser {
public:
    // Errors outside these times are left out.
    LogParser(cli::Times times, double now) : times_(times), now_(now) {}

    void begin_file(const std::string& name);

    // Whole lines.
    void take(std::string_view text);

    logs::JobLog finish() &&;

private:
    // A line, cut where a message's telling words begin.
    struct Hit {
        std::string_view before;
        std::string_view after;
    };

    void take_completion(Hit hit);
    void take_failed_connection(Hit hit);
    void take_syndrome(Hit hit);
    void take_verbs_error(Hit hit);
    void take_datagram_timeout(Hit hit);
    void take_peer(Hit hit);
    void take_event(Hit hit, logs::Kind kind);
    void take_own_address(Hit hit);

    logs::Complaint complaint_at(std::string_view before, logs::Kind kind);
    std::optional<double> time_in(std::string_view text);
    void await_peer(std::string_view before, logs::Complaint complaint);
    void end_waiting();
    void learn(const std::optional<Address>& address, const logs::End& owner);
    void add(logs::Complaint complaint);
    void keep_earliest(size_t most);

    using Key = std::tuple<logs::Kind, uint8_t, logs::End, logs::End, int64_t>;

    cli::Times times_;
    double now_;
    logs::JobLog log_;
    uint64_t order_ = 0;
    std::map<Key, logs::Complaint> complaints_;
    std::optional<std::pair<double, uint64_t>> too_late_;
    std::map<std::string, logs::Complaint> waiting_;  // For UCX's second line, by the thread.
    std::pair<std::string, std::optional<double>> last_minute_;
};

}  // namespace rdmastat::files
