#pragma once

#include <deque>
#include <functional>

#include "fabric/hardware/survey.h"
#include "mad/port_registers.h"

namespace rdmastat::fabric {

struct SurveyPlan {
    unsigned topics = 0;     // Topic bits.
    std::vector<End> ports;  // A switch's port 0 stands for the node alone.

    // Gets those of kRetransmissionCounts, in the order of mad::kRetransmissionCounters.
    std::function<void(End, const std::vector<uint64_t>&)> take_counters = nullptr;

    // A host sees one port where the fabric sees its planes.
    bool joins_planes = false;
};

// The registers to ask one node for, one after another, once its GeneralInfo has promised them. Each answer
// may decide what comes next.
class RegisterReader {
public:
    RegisterReader(const Topology& topology, const SurveyPlan& plan, std::vector<End> ports, Survey& survey);
    RegisterReader(const RegisterReader&) = delete;

    // Absent when nothing is left to ask.
    std::optional<mad::Query> next_query();
    void take(const mad::Reply& reply, Nanoseconds uptime);

private:
    using Take = std::function<void(const mad::Reply&)>;
    using TakePort = std::function<void(std::optional<mad::RegisterPort>)>;
    struct Question {
        unsigned topics;
        End end;
        mad::Register reading;
        Take take;
        Take on_refusal = nullptr;  // In place of skipping its topics.
    };

    bool wants(unsigned topics) const { return (plan_.topics & topics) != 0; }
    void ask_about_fans();
    void ask_about(End end);
    void ask_about(End end, mad::RegisterPort port);
    void ask_about_signal(End end, mad::RegisterPort port);
    void ask_about_module(End end, mad::RegisterPort port);
    void ask_about_lanes(End end, mad::RegisterPort port, const mad::Reply& module);
    void ask_about_history(End end, mad::RegisterPort port);
    void ask_for_detail(End end, mad::Register reading, std::string_view what, Take take);
    void find_own_number(End end, const TakePort& take);
    bool is_plane(End end) const;
    void take_silence(const mad::Reply& reply);
    size_t lanes_of(End end) const;
    LinkSignal& signal_at(End end) { return survey_.ports[end].signal; }
    void skip(unsigned topics);
    Gap gap_of(const mad::Reply& reply) const;
    void fail(const mad::Reply& reply) { survey_.gaps.push_back(gap_of(reply)); }

    const Topology& topology_;
    const SurveyPlan& plan_;
    Survey& survey_;
    const std::vector<End> ports_;
    const End node_;
    Hardware& hardware_;

    std::deque<Question> questions_;
    std::optional<Question> asked_;
    size_t next_port_ = 0;
    Nanoseconds uptime_{};
    std::optional<Gap> silence_;  // Of the last question, if it got no usable answer.
    mad::PortFeatures features_;
    bool has_taken_a_port_ = false;
    bool wants_own_numbers_ = false;               // It has refused InfiniBand's.
    std::map<uint16_t, uint16_t> own_numbers_;     // By InfiniBand's, as far as they have been asked.
    std::optional<uint16_t> next_own_number_ = 1;  // Absent if the chip does not tell.
};

// A query in Mellanox's class, at the LID of this port.
mad::Query vendor_query(const Topology& topology, End end, const mad::Attribute& attribute);

}  // namespace rdmastat::fabric
