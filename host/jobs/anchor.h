#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace rdmastat::host {

// A QP of our own, which stays in RESET and carries nothing. The kernel frees a counter set with its last QP,
// and so what a program counted would end with the program. A set that holds an anchor can be read
// afterwards.
class Anchor {
public:
    // It loads libibverbs. Throws if there can be no QP on this device.
    explicit Anchor(const std::string& device);
    Anchor(Anchor&&) = default;
    ~Anchor();

    uint32_t qp() const { return qp_; }

private:
    std::vector<std::shared_ptr<void>> objects_;  // In the order in which they were made.
    uint32_t qp_ = 0;
};

}  // namespace rdmastat::host
