#include "counters/catalogue/packed_rows.h"
#include "counters/catalogue/sections.h"

namespace rdmastat {
namespace {

// Only the names are public, so the meanings say no more than the names do.
constexpr CatalogueRow kIbdiagnetRows[] = {
    {.name = "port_rcv_cells",
     .nearest = "plr_rcv_codes",
     .meaning = "Cells received on a link with link-level retransmission (LLR)."},
    {.name = "port_rcv_cell_for_retry",
     .nearest = "plr_rcv_code_err",
     .meaning = "Received cells that link-level retransmission (LLR) needed again."},
    {.name = "port_rcv_retry",
     .nearest = "plr_rcv_code_err",
     .meaning = "Retries of link-level retransmission (LLR) on the receiving side."},
    {.name = "port_xmit_cells",
     .nearest = "plr_xmit_codes",
     .meaning = "Cells sent on a link with link-level retransmission (LLR)."},
    {.name = "port_xmit_retry_cells",
     .nearest = "plr_xmit_retry_codes",
     .meaning = "Cells that link-level retransmission (LLR) sent again."},
    {.name = "port_xmit_retry",
     .nearest = "plr_xmit_retry_events",
     .meaning = "Retries of link-level retransmission (LLR) on the sending side."},
    {.name = "max_retransmission_rate",
     .aliases = "MaxRetransmissionRate",
     .nearest = "plr_xmit_retry_events_max",
     .meaning = "The highest rate of link-level retransmission (LLR)."},
    {.name = "retransmission_per_sec",
     .aliases = "RetransmissionPerSec",
     .nearest = "plr_xmit_retry_events",
     .meaning = "The rate of link-level retransmission (LLR), which ibdiagnet computes."},
    {.name = "port_symbol_error",
     .nearest = "symbol_error",
     .meaning = "NVIDIA's own count of a port's symbol errors."},
    {.name = "port_error_detection_counter_lane#",
     .nearest = "error_detection_counter_lane#",
     .meaning = "NVIDIA's own count of the errors on one physical lane."},
};

}  // namespace

std::span<const CatalogueRow> ibdiagnet_rows() { return rows_on_demand<kIbdiagnetRows>(); }

}  // namespace rdmastat
