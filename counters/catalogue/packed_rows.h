#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "counters/catalogue/catalogue.h"

// The loader relocates every pointer in a table at each start, whether the command uses the table or not. So
// the compiler packs the rows into a form without pointers, and they are unpacked when they are first needed.
namespace rdmastat {

inline constexpr std::array kRowTexts{&CatalogueRow::name,    &CatalogueRow::aliases, &CatalogueRow::part_of,
                                      &CatalogueRow::nearest, &CatalogueRow::meaning, &CatalogueRow::advice};

struct PackedRow {
    CatalogueRow without_texts;
    std::array<uint16_t, kRowTexts.size()> lengths;
};

template <size_t kCount, size_t kLetters>
struct PackedRows {
    std::array<PackedRow, kCount> rows;
    char texts[kLetters];  // Those of all rows, one after another.
};

consteval size_t letters_in(std::span<const CatalogueRow> rows) {
    size_t letters = 0;
    for (const CatalogueRow& row : rows) {
        for (const auto text : kRowTexts) letters += (row.*text).size();
    }
    return letters;
}

template <const auto& kRows>
consteval auto packed() {
    PackedRows<std::size(kRows), letters_in(kRows)> all{};
    char* end = all.texts;
    for (size_t i = 0; i < all.rows.size(); ++i) {
        PackedRow& row = all.rows[i];
        row.without_texts = kRows[i];
        for (size_t n = 0; n < kRowTexts.size(); ++n) {
            std::string_view& text = row.without_texts.*kRowTexts[n];
            row.lengths[n] = static_cast<uint16_t>(text.size());
            for (const char letter : text) *end++ = letter;
            text = {};
        }
    }
    return all;
}

std::vector<CatalogueRow> unpacked(std::span<const PackedRow> rows, const char* texts);

// The same rows, at no cost to a command that does not ask for them.
template <const auto& kRows>
std::span<const CatalogueRow> rows_on_demand() {
    static constexpr auto kPacked = packed<kRows>();
    static const std::vector<CatalogueRow> rows = unpacked(kPacked.rows, kPacked.texts);
    return rows;
}

}  // namespace rdmastat
