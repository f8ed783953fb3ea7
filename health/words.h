#pragma once

#include "cli/grammar.h"
#include "cli/values.h"
#include "health/cables/cable_rules.h"
#include "health/chosen_severities.h"
#include "health/host/host_rules.h"
#include "health/limit.h"

// The words with which both programs are told what is healthy.
namespace rdmastat {

inline constexpr cli::Offer kOfferCounters{"counters"};

inline constexpr cli::Parameter<Limits> kThreshold{
    {.keyword = "threshold",
     .value = "NAME=N,...",
     .offer = kOfferCounters,
     .synonym = "-P",
     .foreign_option = "--counter",
     .list_may_span_words = true,
     .summary = "A total above N is critical. NAME may be all, for every error counter. Also -P, --counter."},
    parse_thresholds};
inline constexpr cli::Parameter<std::string> kThresholds{
    {.keyword = "thresholds",
     .value = "FILE",
     .offer = cli::kOfferFiles,
     .summary = "Thresholds from a file of Name=value lines. A counter that it omits has none."},
    cli::parse_file_name};
inline constexpr cli::Parameter<std::string> kThresholdFile{
    {.keyword = "threshold-file",
     .value = "FILE",
     .offer = cli::kOfferFiles,
     .summary =
         "Thresholds from such a file. An error counter that it omits must be 0, as for ibqueryerrors."},
    cli::parse_file_name};
inline constexpr cli::Parameter<Limits> kIncrease{
    {.keyword = "increase",
     .value = "NAME=N[/s|/min|/h],...",
     .offer = kOfferCounters,
     .list_may_span_words = true,
     .summary = "Allow a counter, or all, to rise by so much. A limit may end in :warning or :critical."},
    parse_increases};
inline constexpr cli::Parameter<CounterGlobs> kIgnore{{.keyword = "ignore",
                                                       .value = "GLOB,...",
                                                       .offer = kOfferCounters,
                                                       .list_may_span_words = true,
                                                       .summary = "Do not judge these counters."},
                                                      parse_counter_globs};

inline constexpr cli::Parameter<ChosenSeverities> kSeverity{
    {.keyword = "severity",
     .value = "NAME=LEVEL,...",
     .list_may_span_words = true,
     .summary = "Make the findings of that name a note, a warning or critical, as in pcie-link=critical."},
    parse_severities};

BerLimits parse_ber_limits(std::string_view text);

inline constexpr cli::Parameter<BerLimits> kMaxBer{
    {.keyword = "max-ber",
     .value = "[STAGE=]RATE,...",
     .list_may_span_words = true,
     .summary = "The highest raw, effective or symbol bit error rate. A bare rate is for the last two."},
    parse_ber_limits};

// The last limit on a stage holds.
BerLimits ber_limits_of(const cli::Arguments& arguments);

double parse_gbps(std::string_view text);

inline constexpr cli::Parameter<uint32_t> kExpectPorts{
    {.keyword = "expect ports",
     .value = "N",
     .summary = "Fewer active links, at the expected rate, are critical."},
    cli::parse_number<0>};
inline constexpr cli::Parameter<double> kExpectRate{
    {.keyword = "expect rate",
     .value = "GBPS",
     .summary = "The least rate, as 400 or 400G. Without 'expect ports', every active link must have it."},
    parse_gbps};

uint32_t parse_expected_mtu(std::string_view text);
Priorities parse_priorities(std::string_view text);
std::vector<std::string> parse_versions(std::string_view text);

inline constexpr cli::Parameter<uint32_t> kExpectMtu{
    {.keyword = "expect mtu",
     .value = "BYTES",
     .summary = "Each RoCE rail has at least this MTU: that of RDMA, as 4096, or of its interface, as 9000."},
    parse_expected_mtu};
inline constexpr cli::Parameter<uint32_t> kExpectGidIndex{
    {.keyword = "expect gid-index",
     .value = "N",
     .summary = "Each RoCE rail has an address of RoCE v2 there."},
    cli::parse_number<0>};
inline constexpr cli::Parameter<Priorities> kExpectPfc{
    {.keyword = "expect pfc",
     .value = "PRIORITY,...",
     .list_may_span_words = true,
     .summary = "Each RoCE rail has PFC on these, or has it off."},
    parse_priorities};
inline constexpr cli::Parameter<std::vector<std::string>> kExpectFirmware{
    {.keyword = "expect firmware",
     .value = "VERSION,...",
     .list_may_span_words = true,
     .summary = "Each rail runs one of these. They may be globs."},
    parse_versions};

inline constexpr cli::Slot kExpectSlots[] = {{&kExpectPorts},    {&kExpectRate}, {&kExpectMtu},
                                             {&kExpectGidIndex}, {&kExpectPfc},  {&kExpectFirmware}};
inline constexpr cli::Slot kCounterRuleSlots[] = {{&kIncrease, cli::Use::kRepeatable},
                                                  {&kIgnore, cli::Use::kRepeatable},
                                                  {&kThreshold, cli::Use::kRepeatable},
                                                  {&kThresholds, cli::Use::kRepeatable},
                                                  {&kThresholdFile, cli::Use::kRepeatable}};

HealthRules with_expectations(CounterRules counters, LinkSelection selection,
                              const cli::Arguments& arguments);

}  // namespace rdmastat
