#pragma once

#include "commands/grammar.h"
#include "counters/queue_pair.h"

namespace rdmastat::commands {

inline constexpr Parameter<NumberSet> kSetIds{{.keyword = "cntn", .value = "VALUES"}, NumberSet::parse};
inline constexpr Parameter<NumberSet> kQpNumbers{{.keyword = "lqpn", .value = "VALUES"}, NumberSet::parse};
inline constexpr Parameter<NumberSet> kPids{{.keyword = "pid", .value = "VALUES"}, NumberSet::parse};
inline constexpr Parameter<std::vector<QpType>> kQpTypes{
    {.keyword = "qp-type", .value = "RC|UC|UD", .offer = Offer::kChoices}, parse_qp_types};

inline CounterSetFilter filter_of(const Arguments& arguments) {
    return {arguments.all(kSetIds), arguments.all(kQpNumbers), arguments.all(kPids), arguments.all(kQpTypes)};
}

}  // namespace rdmastat::commands
