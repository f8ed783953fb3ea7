#pragma once

#include <algorithm>
#include <array>
#include <iterator>
#include <span>
#include <stdexcept>
#include <string_view>

#include "counters/catalogue/catalogue.h"

// Makes rows from other rows while compiling, so that they cost nothing at start-up.
namespace rdmastat {

// The row of that name. A name that is not there fails to compile.
consteval CatalogueRow row_in(std::span<const CatalogueRow> rows, std::string_view name) {
    for (const CatalogueRow& row : rows) {
        if (row.name == name) return row;
    }
    throw std::invalid_argument("no such row");
}

consteval CatalogueRow renamed(CatalogueRow row, std::string_view name) {
    row.name = name;
    return row;
}

// A row like `model` for each name.
template <size_t Count>
consteval std::array<CatalogueRow, Count> rows_like(const CatalogueRow& model,
                                                    const char* const (&names)[Count]) {
    std::array<CatalogueRow, Count> rows{};
    for (size_t i = 0; i < Count; ++i) rows[i] = renamed(model, names[i]);
    return rows;
}

template <class... Arrays>
consteval auto joined_rows(const Arrays&... arrays) {
    std::array<CatalogueRow, (sizeof(Arrays) + ...) / sizeof(CatalogueRow)> rows{};
    auto end = rows.begin();
    ((end = std::copy(std::begin(arrays), std::end(arrays), end)), ...);
    return rows;
}

}  // namespace rdmastat
