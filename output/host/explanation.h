#pragma once

#include <string>
#include <vector>

#include "base/json.h"
#include "counters/catalogue/catalogue.h"
#include "health/logs/completion_status.h"

namespace rdmastat::output {

std::string explanation_text(const CatalogueMatch& match);
Json explanation_json(const CatalogueMatch& match);

// A line for each, under the name of its section.
std::string catalogue_text(const std::vector<CatalogueMatch>& matches);

std::string status_text(const CompletionStatus& status);
Json status_json(const CompletionStatus& status);

}  // namespace rdmastat::output
