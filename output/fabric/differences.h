#pragma once

#include "base/json.h"
#include "fabric/compare/differences.h"

// `fabric diff`.
namespace rdmastat::output {

Json diff_row_json(const fabric::DiffRow& row);
std::string diff_rows_text(const std::vector<fabric::DiffRow>& rows);

}  // namespace rdmastat::output
