#pragma once

#include "commands/command.h"
#include "model/queue_pair.h"

namespace rdmastat::commands {

inline constexpr Parameter<NumberSet> kSetIds{
    {.keyword = "cntn", .value = "VALUES", .summary = "Only these sets, such as 1-4,9."}, NumberSet::parse};
inline constexpr Parameter<NumberSet> kQpNumbers{
    {.keyword = "lqpn", .value = "VALUES", .summary = "Only sets that hold one of these QPs."},
    NumberSet::parse};
inline constexpr Parameter<NumberSet> kPids{
    {.keyword = "pid", .value = "VALUES", .summary = "Only these processes, such as 100-200,4242."},
    NumberSet::parse};
inline constexpr Parameter<std::vector<QpType>> kQpTypes{{.keyword = "qp-type",
                                                          .value = "RC|UC|UD",
                                                          .offer = cli::kOfferChoices,
                                                          .summary = "Only sets of these types of QP."},
                                                         parse_qp_types};

inline constexpr Parameter<std::string> kOfJob{
    {.keyword = "job", .value = "ID", .summary = "Only this Slurm job, pod or container."}, cli::parse_text};

inline CounterSetFilter filter_of(const Arguments& arguments) {
    return {arguments.all(kSetIds), arguments.all(kQpNumbers), arguments.all(kPids), arguments.all(kQpTypes)};
}

}  // namespace rdmastat::commands
