#pragma once

#include "base/json.h"
#include "model/link.h"

namespace rdmastat::output {

// Sets netns and pod, unless it is in our own namespace.
inline Json& add_namespace(Json& json, const std::shared_ptr<const Namespace>& netns) {
    return netns ? json.set("netns", netns->name).set_or_null("pod", netns->pod) : json;
}

}  // namespace rdmastat::output
