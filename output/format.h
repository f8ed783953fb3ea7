#pragma once

namespace rdmastat::output {

struct Format {
    bool json = false;
    bool pretty = false;
    bool oneline = false;
    bool details = false;
    bool csv = false;
};

}  // namespace rdmastat::output
