#pragma once

#include "base/error.h"
#include "base/json.h"
#include "base/json_input.h"
#include "base/text.h"
#include "fabric/saved_fabric.h"

// The part of a fabric snapshot that only `from` reads: the tables, and where the sweep failed.
namespace rdmastat::files {

void add_tables(Json& document, const fabric::Sweep& sweep, const fabric::Tables& tables);

// For a topology that has all its nodes. Its gaps and the survey's are added.
fabric::Tables tables_in(const JsonInput& document, fabric::Topology& topology, fabric::Survey& survey);

// The rest of PortInfo, as a list of numbers.
Json port_details(const mad::PortInfo& info);
void add_port_details(mad::PortInfo& info, const JsonInput& details);

mad::Guid guid_in(const JsonInput& input);

template <class Enum>
Enum named(const JsonInput& input, Enum first, Enum last) {
    const std::optional<Enum> value = value_named(input.text(), first, last);
    if (!value) input.reject("is not one of the known words");
    return *value;
}

}  // namespace rdmastat::files
