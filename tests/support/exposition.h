#pragma once

#include "exporter/metrics/exposition.h"

namespace rdmastat::test {

inline std::string exposition_text(const exporter::MetricSets& metrics) {
    std::string text;
    for (exporter::Exposition exposition(metrics); !exposition.has_ended();) {
        std::string piece;
        exposition.append_piece(piece);
        text += piece;
    }
    return text;
}

}  // namespace rdmastat::test
