#include "tests/fuzz/targets.h"

#include <fcntl.h>
#include <linux/rtnetlink.h>

#include <algorithm>
#include <atomic>
#include <stdexcept>

#include "base/file.h"
#include "base/text.h"
#include "cli/help.h"
#include "cli/parser.h"
#include "commands/completion.h"
#include "commands/families.h"
#include "files/gzip.h"
#include "files/ibdiagnet/db_csv_file.h"
#include "host/jobs/peers.h"
#include "host/setup/lldp.h"
#include "model/signal_json.h"
#include "netlink/dcb.h"
#include "output/cables.h"
#include "output/host/setup_table.h"
#include "rdmastat/batch.h"
#include "tests/support/scripted_ethtool.h"
#include "tests/support/scripted_mellanox.h"
#include "tests/support/sysfs.h"

namespace rdmastat::test {
namespace {

class Subject final : public SysfsTest {
public:
    using SysfsTest::add_device;
    using SysfsTest::clock;
    using SysfsTest::connector;
    using SysfsTest::files;
    using SysfsTest::kernel;
    using SysfsTest::set_file;

    Subject() {
        fabric_connector = fabric.connector();
        for (const auto& [a, b] : {std::pair{"h0", "leaf"},
                                   {"h1", "leaf"},
                                   {"leaf", "spine"},
                                   {"leaf", "spine"},
                                   {"h2", "spine"},
                                   {"h1", "spine"}})
            fabric.cable(a, b);
    }

    // Whatever the input, JSON is valid and no control character reaches the terminal.
    Result try_out(const std::string& words) {
        Result result = run(words);
        const auto is_control = [](char c) {
            return c != '\n' && c != '\t' && (static_cast<unsigned char>(c) < ' ' || c == 0x7f);
        };
        if (std::ranges::any_of(result.out + result.err, is_control))
            throw std::logic_error("a control character from " + words);
        if (words.starts_with("-j") && !result.out.empty()) pick(result.out, "");
        return result;
    }

    // What the program saves, it must be able to read.
    void require_readable(const std::string& saving, const std::string& reading) {
        const std::string saved = try_out(saving).out;
        if (saved.empty()) return;
        const std::string path = files.write("saved", saved);
        const std::string complaint = try_out(cat(reading, ' ', path)).err;
        if (complaint.find(path) != std::string::npos) throw std::logic_error(complaint);
    }

    std::string sysfs() const { return " --sysfs " + files.path("sys"); }

    ScriptedFabric fabric{clock};

private:
    void TestBody() override {}
};

// Commands are parsed and not run, since they could write files or start programs.
void command_lines(const std::string& input) {
    static Subject subject;
    host::Machine machine(subject.connector, subject.clock, subject.files.path("sys"));
    try {
        BatchFile batch(subject.files.write("input", input));
        while (const std::optional<std::string> line = batch.next_command()) {
            const std::vector<std::string> words = split_words(*line);
            if (!words.empty()) commands::complete(words, machine);
            cli::Parser parser(commands::grammar());
            for (const std::string& word : words) parser.feed(word);
            if (parser.finish().options.has(cli::kHelp))
                cli::help_text(commands::grammar(), parser.so_far().path);
        }
    } catch (const Error&) {
    }
}

// The first byte chooses a command, and the rest is the payload of each reply, in a header that is right or
// not.
void netlink_replies(const std::string& input) {
    constexpr const char* kCommands[] = {"-j show",
                                         "show",
                                         "-j mode supported",
                                         "-j qp show",
                                         "qp show",
                                         "-j qp mode",
                                         "-j mr",
                                         "-j ps",
                                         "ps",
                                         "-j port",
                                         "set link all optional-counters all",
                                         "qp bind link a/1 pid 1",
                                         "qp unbind link a/1 cntn 1",
                                         "watch count 1 counters *",
                                         "-j ps by qp interval 1",
                                         "qp bind job 1 each"};
    if (input.size() < 2) return;
    Subject subject;
    const std::string payload = input.substr(2);
    // Every port gets the same reply, so a device with thousands of them would only use up the fuzzer's time.
    struct SeenEnough {};
    std::atomic<int> replies_left = 32;
    for (uint16_t command = 0; command < RDMA_NLDEV_NUM_OPS; ++command) {
        subject.kernel.on(command, [&](const SentRequest& request) {
            if (--replies_left < 0) throw SeenEnough{};
            return Datagrams{(input[1] & 1) != 0 ? payload : message(payload),
                             request.is_dump ? done() : refusal(0)};
        });
    }
    if ((input[1] & 2) == 0) subject.kernel.has_devices({"a"});
    try {
        subject.try_out(kCommands[static_cast<uint8_t>(input[0]) % std::size(kCommands)]);
    } catch (const SeenEnough&) {
    }
}

// Two bytes choose the link's state and the length of the attributes that follow. The rest is a module's
// memory.
void ethtool_replies(const std::string& input) {
    if (input.size() < 2) return;
    ScriptedEthtool ethtool;
    ethtool.fec = ethtool.link_state = input.substr(2, static_cast<uint8_t>(input[1]));
    ethtool.memory = input.substr(2 + ethtool.fec.size());
    if ((input[0] & 2) != 0) ethtool.module_reply = ethtool.fec;
    const bool is_up = (input[0] & 1) != 0;
    const LinkSignal signal = ethtool.read(is_up);
    const std::string saved = saved_signal(signal).text();
    if (saved_signal(signal_in(JsonInput::parse(saved))).text() != saved)
        throw std::logic_error("it does not come back: " + saved);

    LinkSignal earlier;
    earlier.counts.errors.values = {0, 0, 0};
    earlier.counts.lane_errors.resize(signal.counts.lane_errors.size());
    static const Descriptor nowhere(open("/dev/null", O_WRONLY | O_CLOEXEC));
    output::Stream out(nowhere.get(), "nowhere");
    const std::vector<Cable> cables{{{{HostPort{"a", 1}}, &signal, 400, 4, is_up, &earlier, 1}}};
    output::write_cables(out, cables, judge_each_cable(cables, {}), {.json = (input[0] & 4) != 0},
                         (input[0] & 8) != 0);
}

// The first byte chooses a command. Each four after it overwrite a byte in the replies that they select.
void mad_replies(const std::string& input) {
    constexpr const char* kCommands[] = {"-j fabric counters all",    "fabric counters interval 1 busiest 3",
                                         "-j fabric check all",       "fabric links",
                                         "-j fabric nodes",           "fabric topology graphviz",
                                         "-j fabric trace h0 h2",     "fabric trace leaf spine",
                                         "fabric routes leaf",        "-j fabric sm",
                                         "-j fabric reset all --yes", "fabric counters leaf 0"};
    if (input.empty()) return;
    Subject subject;
    subject.fabric.tamper = [&](Exchange& exchange) {
        // A fabric that invents nodes without end is stopped only by a limit that takes long to reach.
        if (subject.fabric.history.size() > 1000) exchange.is_lost = true;
        for (size_t i = 1; i + 4 <= input.size(); i += 4) {
            const auto byte = [&](size_t n) { return static_cast<uint8_t>(input[i + n]); };
            const bool is_selected =
                byte(0) < 128 ? byte(0) == subject.fabric.history.size()
                              : byte(0) == (exchange.attribute | 128) && (byte(1) >> exchange.node & 1) != 0;
            if (is_selected) exchange.reply.bytes.at(byte(2)) = byte(3);
        }
    };
    const size_t choice = static_cast<uint8_t>(input[0]) % (std::size(kCommands) + 2);
    if (choice >= std::size(kCommands))
        return subject.require_readable(
            choice == std::size(kCommands) ? "fabric topology" : "fabric snapshot -",
            "fabric check only topology topology");
    subject.try_out(kCommands[choice]);
}

// The first byte chooses a command. Each four after it overwrite a byte of one register, or with the top bit
// of one reply, on the nodes that they select.
void vendor_replies(const std::string& input) {
    constexpr const char* kCommands[] = {"fabric cables -d",
                                         "-j fabric cables leaf 3 interval 1",
                                         "fabric inventory",
                                         "-j fabric inventory",
                                         "-j fabric check only cables,fan,reboot,firmware,temperature",
                                         "-j fabric counters leaf retransmissions"};
    if (input.empty()) return;
    Subject subject;
    ScriptedMellanox chips(subject.fabric);
    chips.has_own_numbers = (input[0] & 64) != 0;
    chips.tamper = [&](Exchange& exchange) {
        const auto [id, page] = ScriptedMellanox::page_of(exchange);
        for (size_t i = 1; exchange.request[1] == 0x0a && i + 4 <= input.size(); i += 4) {
            const auto byte = [&](size_t n) { return static_cast<uint8_t>(input[i + n]); };
            const bool is_selected = byte(0) < 128
                                         ? byte(0) == (id + page) % 128 && (byte(1) >> exchange.node & 1) != 0
                                         : byte(1) == subject.fabric.history.size() % 256;
            if (is_selected) exchange.reply.bytes.at(byte(2)) = byte(3);
        }
    };
    const size_t choice = static_cast<uint8_t>(input[0]) % 64 % (std::size(kCommands) + 1);
    if (choice == std::size(kCommands))
        return subject.require_readable("fabric snapshot - cables", "fabric check only cables,reboot since");
    subject.try_out(kCommands[choice]);
}

// Each line is the text of one file.
void sysfs_values(const std::string& input) {
    constexpr const char* kFiles[] = {"state",
                                      "rate",
                                      "phys_state",
                                      "link_layer",
                                      "lid",
                                      "gids/0",
                                      "counters/port_xmit_data",
                                      "counters/symbol_error",
                                      "hw_counters/out_of_buffer",
                                      "../../node_guid",
                                      "../../hca_type",
                                      "../../node_desc",
                                      "gid_attrs/ndevs/0"};
    static Subject subject;
    const std::vector<std::string_view> lines = split(input, '\n');
    for (size_t i = 0; i < std::size(kFiles); ++i)
        subject.set_file("a", kFiles[i], std::string(i < lines.size() ? lines[i] : ""));
    for (const char* words : {"port", "-j port", "-j check -P all expect rate 100"})
        subject.try_out(words + subject.sysfs());
    subject.require_readable("snapshot -" + subject.sysfs(), "diff" + subject.sysfs());
}

void threshold_files(const std::string& input) {
    static Subject subject;
    [[maybe_unused]] static const bool has_device = (subject.add_device("a", {{"symbol_error", 5}}), true);
    subject.try_out(
        cat("-j check interval 0 thresholds ", subject.files.write("input", input), subject.sysfs()));
}

// Whatever list is taken, the one that is written from it must be taken too.
void known_files(const std::string& input) {
    static Subject subject;
    [[maybe_unused]] static const bool has_device = (subject.add_device("a", {{"symbol_error", 5}}), true);
    subject.fabric.history.clear();
    const std::string path = subject.files.write("input", input);
    for (const std::string& check : {"check" + subject.sysfs(), cat("fabric check")}) {
        const std::string written = subject.files.write("written", "");
        subject.try_out(cat(check, " interval 0 threshold all=0 known ", path, " write-known ", written));
        const Result again = subject.try_out(cat("-j ", check, " interval 0 known ", written));
        if (column(again.out, "/findings", "check") == "error") throw std::logic_error(again.out);
    }
}

void job_logs(const std::string& input) {
    static Subject subject;
    const std::string fabric =
        subject.files.write("fabric",
                            "switchguid=0x51\nSwitch 4 \"leaf\"\n[1] \"h\"[1]\ncaguid=0xa1\nCa 1 \"h\" # \"h "
                            "mlx5_0\"\n[1](a1) \"leaf\"[1] # lid 7\n");
    const std::string path = subject.files.write("input", input);
    subject.try_out("-j report log " + path);
    subject.try_out(cat("-d report log ", path, ' ', fabric));
}

void try_offline(Subject& subject, const std::string& path) {
    if (subject.try_out("-j fabric links all from " + path).out.empty()) return;
    for (const char* words : {"check all threshold all", "nodes -d", "port 1", "trace 1 2", "cables -d", "sm",
                              "topology", "topology slurm"})
        subject.try_out(cat("fabric ", words, " from ", path));
    subject.try_out(
        cat("fabric diff ", path, ' ', subject.files.write("own", subject.try_out("fabric topology").out)));
    subject.require_readable("fabric snapshot - all from " + path, "fabric topology from");
}

void snapshots(const std::string& input) {
    static Subject subject;
    subject.fabric.history.clear();
    const std::string path = subject.files.write("input", input);
    if (input.find("fabric") == std::string::npos) {
        subject.try_out(cat("diff ", path, ' ', path));
        subject.try_out(cat("check since ", path, " until ", path));
    } else {
        subject.try_out(cat("fabric check since ", path, " topology ", path));
        try_offline(subject, path);
    }
}

// Each line but one of jobs is a sample. The whole is also tried as it is, for the sake of the unpacking.
void recordings(const std::string& input) {
    static Subject subject;
    std::string packed;
    for (size_t start = 0; start < input.size();) {
        size_t end = std::min(input.find('\n', start), input.size());
        if (std::string_view(input).substr(end).starts_with("\n{\"jobs"))
            end = std::min(input.find('\n', end + 1), input.size());
        packed += files::Gzip().compress(std::string_view(input).substr(start, end - start), true);
        start = end + 1;
    }
    subject.files.write("history/a/20231114T221500Z-000001.jsonl.gz", packed + input);
    subject.files.write("history/a/20231114T221500Z-000001.jobs", "slurm:1\n");
    const std::string folder = subject.files.path("history");
    for (const std::string& words :
         {cat("report ", folder, " from 1600000000"), cat("-j report -d job 1 ", folder),
          cat("watch from ", folder, " from 1600000000")})
        subject.try_out(words);
}

// A sample ends with its line of counters. The second file starts from what the first has left.
void fabric_recordings(const std::string& input) {
    static Subject subject;
    std::string packed;
    for (size_t start = 0; start < input.size();) {
        const size_t end = std::min(input.find("]\n", start), input.size() - 1) + 2;
        packed += files::Gzip().compress(std::string_view(input).substr(start, end - start), true);
        start = end;
    }
    subject.files.write("history/fabric@a/20231114T021000Z-000001.fabric.jsonl.gz", packed + input);
    subject.files.write("history/fabric@a/20231114T021000Z-000002.fabric.jsonl.gz", packed);
    const std::string folder = subject.files.path("history");
    for (const char* words : {"-j fabric check all", "fabric counters", "fabric watch", "fabric cables"})
        subject.try_out(cat(words, " from ", folder, " from 1600000000"));
    subject.try_out("fabric links from " + folder);
}

void topology_files(const std::string& input) {
    static Subject subject;
    subject.fabric.history.clear();
    const std::string path = subject.files.write("input", input);
    subject.try_out("fabric check only topology topology " + path);
    try_offline(subject, path);
}

void db_csv_files(const std::string& input) {
    const auto written = [](const std::string& text) {
        const fabric::SavedFabric file = files::parse_db_csv(text, "saved");
        return files::db_csv_text(file.sweep, file.earlier ? &*file.earlier : nullptr, {}, file.tables);
    };
    std::string first;
    try {
        first = written(input);
    } catch (const Error&) {
        return;
    }
    // Temperatures are rounded when they are first written.
    const std::string saved = written(written(first));
    if (written(saved) != saved) throw std::logic_error("it does not come back: " + saved);

    static Subject subject;
    subject.fabric.history.clear();
    try_offline(subject, subject.files.write("input", input));
}

// The .cables of a small fabric's folder. The input is also tried gzipped, and as packed
// bytes.
void cables_files(const std::string& input) {
    static Subject subject;
    subject.fabric.history.clear();
    subject.files.write("run/ibdiagnet2.ibnetdiscover",
                        "# Running timestamp : 2024-03-01 12:00:00 UTC +0000\n"
                        "switchguid=0x51\nSwitch 4 \"leaf\"\n[1] \"h\"[1]\ncaguid=0xa1\nCa 1 \"h\"\n");
    const std::string packed = files::Gzip().compress(input, true);
    for (const std::string& bytes : {input, packed + packed, packed.substr(0, 10) + input}) {
        subject.files.write("run/ibdiagnet2.cables", bytes);
        for (const char* words : {"-j fabric cables -d", "fabric check cables"})
            subject.try_out(cat(words, " from ", subject.files.path("run")));
    }
    subject.files.write("run/ibdiagnet2.cables", input);
    subject.require_readable("fabric snapshot - all from " + subject.files.path("run"),
                             "fabric topology from");
}

void dcb_replies(const std::string& input) {
    ScriptedKernel kernel;
    kernel.on(RTM_GETDCB, {message(input)});
    netlink::Channel channel(kernel.connector());
    try {
        netlink::read_dcb(channel, "eth0");
    } catch (const Error&) {
    }
}

// A switch chooses its own name.
void lldp_replies(const std::string& input) {
    try {
        PortSample port;
        port.info.setup =
            std::make_shared<PortSetup>(PortSetup{.switch_ports = host::parse_lldp_neighbours(input)});
        if (output::setup_table({port}, {}).find('\x1b') != std::string::npos)
            throw std::logic_error("a control character from lldpd");
    } catch (const Error&) {
    }
}

void qp_lists(const std::string& input) {
    static Subject subject;
    const std::string path = subject.files.write("input", input);
    subject.try_out("ps from " + path);
    subject.try_out("-j ps from " + path);
    host::peer_in_mlx5_dump(std::as_bytes(std::span(input)), {{0, 0}, {17, 18}});
}

constexpr FuzzTarget kTargets[] = {
    {"dcb_replies", dcb_replies},
    {"lldp_replies", lldp_replies},
    {"command_lines", command_lines},
    {"netlink_replies", netlink_replies},
    {"mad_replies", mad_replies},
    {"sysfs_values", sysfs_values},
    {"threshold_files", threshold_files},
    {"snapshots", snapshots},
    {"topology_files", topology_files},
    {"ethtool_replies", ethtool_replies},
    {"vendor_replies", vendor_replies},
    {"db_csv_files", db_csv_files},
    {"recordings", recordings},
    {"cables_files", cables_files},
    {"known_files", known_files},
    {"fabric_recordings", fabric_recordings},
    {"job_logs", job_logs},
    {"qp_lists", qp_lists},
};

}  // namespace

std::span<const FuzzTarget> fuzz_targets() { return kTargets; }

}  // namespace rdmastat::test
