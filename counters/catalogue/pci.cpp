#include "counters/catalogue/packed_rows.h"
#include "counters/catalogue/sections.h"

namespace rdmastat {
namespace {

constexpr std::string_view kAerAdvice =
    "Read the kernel log's AER lines, then reseat the adapter or try it in another slot.";

// Starting a machine may leave some of each, such as from probing for functions that are not there.
constexpr CatalogueRow kPciRows[] = {
    {.name = "pcie_correctable_errors",
     .kind = Kind::kError,
     .only_its_rise_counts = true,
     .meaning = "Errors on the adapter's PCIe link that the hardware repaired.",
     .advice = "No data is lost, but retries cost bandwidth. If it keeps rising, reseat the adapter and its "
               "riser."},
    {.name = "pcie_nonfatal_errors",
     .kind = Kind::kError,
     .only_its_rise_counts = true,
     .meaning = "PCIe transactions of the adapter that failed while its link kept working.",
     .advice = kAerAdvice},
    {.name = "pcie_fatal_errors",
     .kind = Kind::kCriticalError,
     .only_its_rise_counts = true,
     .meaning = "Errors that left the adapter's PCIe link unreliable, so that it needed a reset.",
     .advice = kAerAdvice},
};

}  // namespace

std::span<const CatalogueRow> pci_rows() { return rows_on_demand<kPciRows>(); }

}  // namespace rdmastat
