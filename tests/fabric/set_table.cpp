// ibsim-set-table LID ATTRIBUTE BLOCK OFFSET BYTE...: changes a table behind the subnet manager's back, to
// plant a fault.
#include <infiniband/mad.h>

#include <array>
#include <cstdlib>
#include <string>
#include <vector>

int main(int argc, char** argv) {
    // On a real fabric this would do real harm.
    if (argc < 6 || std::getenv("IBSIM_SOCKNAME") == nullptr) return 2;  // NOLINT(concurrency-mt-unsafe)
    std::vector<unsigned> numbers;
    for (int i = 1; i < argc; ++i) numbers.push_back(static_cast<unsigned>(std::stoul(argv[i], nullptr, 0)));

    std::array<int, 2> classes{IB_SMI_CLASS, IB_SMI_DIRECT_CLASS};
    ibmad_port* port = mad_rpc_open_port(nullptr, 0, classes.data(), classes.size());
    ib_portid_t target{};
    target.lid = static_cast<int>(numbers[0]);
    std::array<uint8_t, IB_SMP_DATA_SIZE> table{};
    if (port == nullptr || smp_query_via(table.data(), &target, numbers[1], numbers[2], 0, port) == nullptr)
        return 1;
    for (size_t i = 4; i < numbers.size(); ++i)
        table.at(numbers[3] + i - 4) = static_cast<uint8_t>(numbers[i]);
    const bool is_set = smp_set_via(table.data(), &target, numbers[1], numbers[2], 0, port) != nullptr;
    mad_rpc_close_port(port);
    return is_set ? 0 : 1;
}
