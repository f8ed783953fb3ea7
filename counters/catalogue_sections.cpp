#include "counters/catalogue_sections.h"

namespace rdmastat {

std::span<const CatalogueSection> catalogue() {
    static const CatalogueSection sections[] = {
        {.origin = "InfiniBand port", .source = Source::kPort, .rows = port_rows()},
        {.origin = "mlx5", .source = Source::kHw, .rows = mlx5_rows()},
    };
    return sections;
}

}  // namespace rdmastat
