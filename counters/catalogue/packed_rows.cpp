#include "counters/catalogue/packed_rows.h"

namespace rdmastat {

std::vector<CatalogueRow> unpacked(std::span<const PackedRow> rows, const char* texts) {
    std::vector<CatalogueRow> whole;
    whole.reserve(rows.size());
    for (const auto& [without_texts, lengths] : rows) {
        CatalogueRow& row = whole.emplace_back(without_texts);
        for (size_t n = 0; n < kRowTexts.size(); ++n) {
            row.*kRowTexts[n] = {texts, lengths[n]};
            texts += lengths[n];
        }
    }
    return whole;
}

}  // namespace rdmastat
