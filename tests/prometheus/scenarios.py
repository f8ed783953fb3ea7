#!/usr/bin/env python3
"""scenarios.py CHECKOUT: prints a file for `promtool test rules` that holds alerts.yml to its real durations.

Each scenario lists every alert that fires, so a rule that fires in vain fails too.
"""

from __future__ import annotations

import json
import re
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path

MINUTES = 45
SEVERITIES = ("warning", "critical", "unknown")


def selector(name: str, labels: Mapping[str, object]) -> str:
    return name + "{" + ",".join(f"{key}={json.dumps(str(value))}" for key, value in labels.items()) + "}"


def during(first: int, last: int = MINUTES) -> str:
    return "_ " * first + "1 " * (last - first + 1) + "stale"


def until(last: int, value: int) -> str:
    return f"{value}x{last} stale"


class Scenario:
    def __init__(self, name: str, node_type: str = "") -> None:
        self.name = name
        self.target: dict[str, object] = {"job": "rdma", "node_type": node_type}
        self.series: dict[str, str] = {}
        self.tests: list[object] = []
        self.alerts: set[str] = set()
        SCENARIOS.append(self)

    def add(self, metric: str, instance: str, values: str | float, **labels: object) -> None:
        """A number stands for the whole time. A series that is added again is replaced."""
        labels = dict(self.target, instance=instance) | labels
        labels = {key: value for key, value in labels.items() if value != ""}
        self.series[selector(metric, labels)] = values if isinstance(values, str) else f"{values}x{MINUTES}"

    def port(self, node: str, device: str, gbps: int = 400, load: float = 0, board: str = "rail",
             role: str = "physical", layer: str = "InfiniBand") -> None:
        """A port of 0 Gb/s is down."""
        place = {"device": device, "port": 1}
        self.add("rdma_port_info", node, 1, **place, role=role, board_id=board, link_layer=layer)
        self.add("rdma_port_state", node, 4 if gbps else 1, **place)
        self.add("rdma_port_rate_bytes_per_second", node, (gbps or 10) * 125_000_000, **place)
        for way in ("transmit", "receive"):
            self.add(f"rdma_port_{way}_bytes_total", node, f"0+{round(load * gbps * 7.5e9)}x{MINUTES}", **place)

    def node(self, name: str, rates: Iterable[int] = (400,) * 8, loads: Iterable[float] = (0,) * 16) -> None:
        for metric in ("up", "rdma_scrape_success", "rdma_ports"):
            self.add(metric, name, 1)
        self.add("rdma_check_status", name, 0)
        for number, (gbps, load) in enumerate(zip(rates, loads)):
            self.port(name, f"d{number}", gbps, load)

    def nodes(self, prefix: str, count: int, rates: tuple[int, ...] = (400,) * 8) -> None:
        for number in range(count):
            self.node(f"{prefix}{number}", rates)

    def finding(self, node: str, check: str, severity: str, device: str = "d0", counter: str = "",
                values: str | float = 1) -> None:
        self.add("rdma_check_findings", node, values, check=check, severity=severity, device=device,
                 port=1 if device else "", counter=counter)

    def fabric(self, name: str, *links: str) -> None:
        """A link is written 'leaf/1 h0/1'. Hosts' names start with h, and all switches have one description."""
        self.add("rdma_fabric_nodes", name, 1)
        self.add("rdma_fabric_scrape_success", name, 1)
        for link in links:
            for near, far in (link.split(), link.split()[::-1]):
                guid = near.split("/")[0]
                self.fabric_node(name, guid, 1)
                self.add("rdma_fabric_port_state", name, 4, **link_labels(near, far), peer_guid=far.split("/")[0])

    def fabric_node(self, fabric: str, guid: str, is_up: str | float) -> None:
        labels = {"node": description(guid), "guid": guid, "name": guid, "type": "ca" if guid[0] == "h" else "switch"}
        self.add("rdma_fabric_node_up", fabric, is_up, **labels)

    def fabric_finding(self, fabric: str, check: str, severity: str, link: str = "", counter: str = "",
                       values: str | float = 1) -> None:
        place = {**link_labels(*link.split()), "name": link.split("/")[0]} if link else {}
        self.add("rdma_fabric_check_findings", fabric, values, check=check, severity=severity, counter=counter, **place)

    def lose(self, fabric: str, link: str, values: str | float = 1) -> None:
        self.fabric_finding(fabric, "link-state", "critical", link, values=values)
        for near, far in (link.split(), link.split()[::-1]):
            self.add("rdma_fabric_port_lost_seconds", fabric, values, **link_labels(near, far),
                     peer_guid=far.split("/")[0])

    def expect(self, expression: str, minute: int, samples: Iterable[Mapping[str, str]]) -> None:
        self.tests.append({"expr": expression, "eval_time": f"{minute}m",
                           "exp_samples": [{"labels": selector("", labels), "value": 1} for labels in samples]})

    def fires(self, *alerts: str, at: int = MINUTES) -> None:
        """Each is written 'ALERT SEVERITY CHECK INSTANCE [DEVICE]', with - for no instance, and fires exactly once."""
        names = ("alertname", "severity", "check", "instance", "device")
        self.alerts |= {alert.split()[0] for alert in alerts}
        self.expect(f'count by ({", ".join(names)}) (ALERTS{{alertstate="firing"}})', at,
                    ({name: word for name, word in zip(names, alert.split()) if word != "-"} for alert in alerts))

    def never_fires(self, at: int = MINUTES) -> None:
        self.expect(f'count_over_time(ALERTS{{alertstate="firing"}}[{at}m])', at, ())


SCENARIOS: list[Scenario] = []


def description(guid: str) -> str:
    return guid if guid[0] == "h" else "Quantum"


def link_labels(near: str, far: str) -> dict[str, str]:
    (guid, port), (peer, peer_port) = near.split("/"), far.split("/")
    return {"node": description(guid), "guid": guid, "port": port, "peer": description(peer), "peer_port": peer_port}


def findings() -> None:
    s = Scenario("each finding has its alert, until it ends")
    alerts = []
    for check, severity, alert, label in (
            ("link-down", "critical", "RdmaLinkDown", "link-down"),
            ("port-down", "critical", "RdmaLinkDown", "link-down"),
            ("vanished", "critical", "RdmaDeviceVanished", "vanished"),
            ("vanished", "warning", "RdmaUnusedDeviceVanished", "vanished"),
            ("increase", "critical", "RdmaErrorsRising", "increase"),
            ("increase", "warning", "RdmaErrorsRising", "increase"),
            ("saturated", "warning", "RdmaCounterSaturated", "saturated"),
            ("reset", "warning", "RdmaCountersReset", "reset"),
            ("link-state", "warning", "RdmaPortNotConfigured", "link-state"),
            ("slow-port", "warning", "RdmaPortSlow", "slow-port"),
            ("rate-fell", "warning", "RdmaPortSlow", "slow-port"),
            ("unreadable", "unknown", "RdmaUnreadable", "unreadable"),
            ("no-ports", "unknown", "RdmaNoPorts", "no-ports"),
            ("pause-storm", "warning", "RdmaPauseStorm", "pause-storm"),
            ("pcie-link", "warning", "RdmaCheckFailed", "pcie-link")):
        s.node(f"{check}-{severity}", ())
        s.finding(f"{check}-{severity}", check, severity, values=during(5, 40))
        alerts.append(f"{alert} {severity} {label} {check}-{severity} d0")
    s.fires(at=4)
    s.fires(*alerts, at=8)
    s.fires(*alerts, at=40)
    s.fires(at=42)

    s = Scenario("notes, links that come up after a boot, and other people's targets raise nothing")
    s.node("n", ())
    s.finding("n", "saturated", "note", counter="port_xmit_wait")
    s.finding("n", "vanished", "note", "vf")
    s.add("rdma_port_flaps_total", "n", f"0+1x{MINUTES}", device="vf", port=1)
    s.finding("n", "port-down", "critical", values=during(0, 1))
    s.finding("n", "link-state", "warning", values=during(2, 3))
    s.add("up", "web", 0)
    s.never_fires()

    s = Scenario("one fault is one alert")
    s.finding("dead", "link-down", "critical")
    s.finding("dead", "increase", "critical", counter="link_downed")
    s.finding("dead", "expect-ports", "critical", "")
    s.finding("dead", "increase", "warning", "d1", "symbol_error")
    for counter, severity in (("symbol_error", "warning"), ("port_rcv_errors", "warning"), ("link_downed", "critical")):
        s.finding("cable", "increase", severity, counter=counter)
    for node, flaps in (("twice", "0x9 1x9 2x30"), ("thrice", "0x9 1x9 2x9 3x20")):
        s.add("rdma_port_flaps_total", node, flaps, device="d0", port=1)
        s.finding(node, "increase", "critical", counter="link_downed", values=during(10))
    s.fires("RdmaLinkDown critical link-down dead d0", "RdmaErrorsRising warning increase dead d1",
            "RdmaErrorsRising critical increase cable d0", "RdmaErrorsRising critical increase twice d0",
            "RdmaLinkFlapping critical flapping thrice d0")

    s = Scenario("a link stays down through a restart of the exporter")
    s.add("up", "n", "1x9 0 0 1x40")
    s.add("rdma_scrape_success", "n", "1x9 stale _ 1x40")
    s.add("rdma_check_status", "n", "2x9 stale _ 2x40")
    s.finding("n", "link-down", "critical", values=during(0, 9))
    s.finding("n", "port-down", "critical", values=during(12))
    for minute in range(9, 15):
        s.fires("RdmaLinkDown critical link-down n d0", at=minute)


def exporters() -> None:
    s = Scenario("exporters that died, never answered or are too old")
    s.add("up", "died", "1x4 0x130")
    s.add("rdma_scrape_success", "died", until(4, 1))
    s.add("rdma_check_status", "died", until(4, 2))
    s.finding("died", "link-down", "critical", values=during(0, 4))
    s.add("up", "never", "0x130", job="monitoring/rdmastat")
    s.add("rdma_scrape_success", "old", 1)
    down = [f"RdmaExporterDown unknown error {node}" for node in ("died", "never")]
    s.fires(*down, "RdmaExporterOutdated unknown error old", "RdmaLinkDown critical link-down died d0", at=7)
    s.fires(*down, "RdmaExporterOutdated unknown error old")
    s.fires(*down, at=130)


def peers() -> None:
    s = Scenario("nodes of several kinds with one model of card raise nothing")
    s.nodes("gpu", 12)
    s.nodes("half", 1, (400,) * 4)
    s.nodes("cpu", 2, (200,))
    s.nodes("storage", 12, (400, 0))
    s.node("other-socket", (0, 400))
    s.node("spare-card", (400,) * 7)
    s.port("spare-card", "d7", board="another")
    for number in range(11):
        for vf in range(4 if number else 3):
            s.port(f"gpu{number}", f"vf{vf}", 400 if number > 1 else 0, role="vf")
    s.never_fires(at=6)

    s = Scenario("a fifth of the nodes on split cables raises nothing")
    s.nodes("full", 8, (400,))
    s.nodes("split", 2, (200,))
    s.never_fires(at=6)

    s = Scenario("rails that have been missing, down or slow since boot")
    s.nodes("gpu", 12)
    s.nodes("cpu", 12, (200,))
    s.nodes("storage", 12, (400, 400))
    s.node("missing", (400,) * 7)
    s.node("ethernet", (400,) * 7)
    s.port("ethernet", "d7", 0, layer="Ethernet")
    s.node("slow", (100,))
    s.node("down", (400, 0))
    s.fires(at=4)
    s.fires("RdmaRailMissing warning peer-missing missing", "RdmaRailMissing warning peer-missing ethernet",
            "RdmaRailSlow warning peer-slow slow d0", "RdmaRailDown warning peer-down down d1", at=6)

    s = Scenario("what the node has found itself is not said again")
    s.nodes("gpu", 11)
    for node, rates, check, severity in (("gone", (400,) * 7, "vanished", "critical"),
                                         ("pod", (400,) * 7, "other-netns", "note"),
                                         ("down", (0,) + (400,) * 7, "port-down", "critical"),
                                         ("slow", (400, 100) + (400,) * 6, "slow-port", "warning")):
        s.node(node, rates)
        s.finding(node, check, severity, "d1" if node == "slow" else "d0")
    s.fires("RdmaDeviceVanished critical vanished gone d0", "RdmaLinkDown critical link-down down d0",
            "RdmaPortSlow warning slow-port slow d1", at=6)

    s = Scenario("the VFs of guests are links")
    for node, count in (("a", 4), ("b", 4), ("c", 3)):
        s.node(node, ())
        for vf in range(count):
            s.port(node, f"vf{vf}", role="vf")
    s.fires("RdmaRailMissing warning peer-missing c", at=6)

    s = Scenario("node_type says which nodes are alike", node_type="gpu")
    s.nodes("gpu", 5)
    s.node("half", (400,) * 4)
    s.node("slow", (200,) + (400,) * 7)
    s.target["node_type"] = "six"
    s.nodes("six", 1, (200,) * 6)
    s.target["node_type"] = "pair"
    s.node("large")
    s.node("small", (400,) * 7)
    s.fires("RdmaRailMissing warning peer-missing half", "RdmaRailSlow warning peer-slow slow d0", at=6)


def traffic() -> None:
    s = Scenario("one quiet rail on a busy node")
    for node, loads in {"busy": (.5,) * 7, "also-busy": (.3,) * 7, "idle": (0,) * 7, "one-gpu": (.5,) + (0,) * 6,
                        "four-gpus": (0, .5, .5, .5, .5, 0, 0), "five-gpus": (.5,) * 5 + (0, 0),
                        "trickle": (.005,) * 6 + (0,), "uneven": (.5, .07) + (.5,) * 5,
                        "quiet": (.5, .5, .02) + (.5,) * 4}.items():
        s.node(node, loads=loads + (0,))  # The last port is of the same model, and for storage.
    s.node("two-ports", (400, 400), (.5, 0))
    s.fires(at=25)
    s.fires("RdmaRailIdle warning idle-rail quiet d2", at=35)


def congestion() -> None:
    s = Scenario("a pause storm is one alert, on the host that sends the pause")
    s.finding("culprit", "pause-storm", "warning", values=during(2, 20))
    for victim in ("a", "b"):
        s.finding(victim, "congestion", "warning")
    s.fires("RdmaPauseStorm warning pause-storm culprit d0", at=20)
    s.fires("RdmaPauseStorm warning pause-storm culprit d0", at=8)
    s.fires("RdmaPortPaused warning congestion a d0", "RdmaPortPaused warning congestion b d0")

    # From minute 15 on, d0 is held for this share of the time, and all rails keep this share of their traffic.
    for name, held, usual, kept, fires in (
            ("waiting", .3, .005, .5, True), ("pause", .3, .005, .5, True), ("no effect", .3, .005, .9, False),
            ("little", .015, 0, .5, False), ("usual", .1, .05, .5, False), ("full", .3, .005, .5, False)):
        s = Scenario(f"a rail that is held back: {name}")

        def counter(before: float, after: float) -> str:
            return f"0+{before:.0f}x14 {15 * before:.0f}+{after:.0f}x{MINUTES}"

        for node in "abc":
            s.node(node, (400,) * 3)
            for device in ("d0", "d1", "d2"):
                place = {"device": device, "port": 1}
                share = held if device == "d0" else usual
                for way in ("transmit", "receive"):
                    s.add(f"rdma_port_{way}_bytes_total", node, counter(2e12, 2e12 * kept), **place)
                if name == "pause":
                    s.add("rdma_port_pause_seconds_total", node, counter(0, 60 * share), **place, direction="rx",
                          priority=3)
                else:
                    s.add("rdma_port_xmit_wait_total", node, counter(3.75e11 * usual, 3.75e11 * share), **place)
                if name == "full" and device != "d0":
                    s.add("rdma_port_xmit_wait_total", node, 2 ** 32 - 1, **place)
                    s.add("rdma_counter_saturated", node, 1, **place, counter="port_xmit_wait")
        s.fires(at=20)
        s.fires(*["RdmaRailCongested warning congested-rail - d0"] * fires, at=35)


def fabrics() -> None:
    trunk, host = "leaf/9 spine/1", "leaf/1 h0/1"
    s = Scenario("faults of the fabric")
    for name in "switch trunk host slow noisy manager standby no-standby deaf unseen flapping twin".split():
        s.fabric(name, trunk, host)
    s.fabric_node("switch", "leaf", 0)
    s.fabric_node("switch", "h0", 0)
    s.lose("switch", "spine/1 leaf/9")
    s.lose("switch", host)
    s.fabric_finding("switch", "counter", "critical", "spine/1 leaf/9", "link_downed")
    s.lose("trunk", trunk)
    s.fabric_finding("trunk", "counter", "critical", "spine/1 leaf/9", "link_downed")
    s.fabric_node("host", "h0", 0)
    s.lose("host", host)
    s.fabric_finding("slow", "link-width", "warning", trunk)
    s.fabric_finding("slow", "change", "warning", trunk)
    s.fabric_finding("noisy", "counter", "warning", host, "symbol_error")
    s.fabric_finding("noisy", "counter", "warning", host, "port_rcv_errors")
    s.fabric_finding("noisy", "ber", "warning", host)
    s.fabric_finding("manager", "subnet-manager", "critical")
    s.fabric_finding("manager", "link-state", "warning", trunk)
    s.add("rdma_fabric_subnet_managers", "standby", "1x4 0x40", state="standby")
    s.add("rdma_fabric_subnet_managers", "no-standby", 0, state="standby")
    s.add("rdma_fabric_scrape_success", "deaf", 0)
    s.add("rdma_fabric_check_findings", "deaf", 1, check="unresponsive", severity="unknown", guid="leaf")
    s.fabric_finding("deaf", "unresponsive", "unknown", "h0/1 leaf/1")
    s.add("rdma_fabric_scrape_success", "unseen", 0)
    s.fabric_finding("flapping", "counter", "critical", host, "link_downed")
    s.fabric_finding("twin", "duplicate-guid", "critical", trunk)
    s.fires("RdmaFabricSwitchDown critical link-state switch", "RdmaFabricLinkDown critical link-state trunk",
            "RdmaFabricHostLinkDown critical link-state host", "RdmaFabricLinkDegraded warning link-width slow",
            "RdmaFabricErrorsRising warning counter noisy", "RdmaFabricSubnetManager critical subnet-manager manager",
            "RdmaFabricStandbyLost warning standby standby", "RdmaFabricCheckFailed unknown unresponsive deaf",
            "RdmaFabricUnreadable unknown unreadable unseen", "RdmaFabricHostLinkUnstable critical counter flapping",
            "RdmaFabricCheckFailed critical duplicate-guid twin", at=26)

    s = Scenario("a host that reboots, and a saturated port_xmit_wait, raise nothing in the fabric")
    s.fabric("f", trunk, host)
    s.fabric_finding("f", "saturated", "note", trunk, "port_xmit_wait")
    s.lose("f", host, during(5, 17))
    s.fabric_finding("f", "counter", "critical", host, "link_downed", during(5, 28))
    s.fabric_finding("f", "counter", "warning", "h0/1 leaf/1", values=during(18, 28))
    s.never_fires()

    s = Scenario("a failed scrape does not mend the fabric")
    s.fabric("f", trunk, host, "other/9 spine/2")
    s.fabric_node("f", "other", 0)
    for link in (host, "spine/2 other/9"):
        s.lose("f", link)
    for name, values in s.series.items():
        s.series[name] = f"{values[0]}x29 stale _ {values[0]}x20"
    for minute in range(29, 34):
        s.fires("RdmaFabricHostLinkDown critical link-state f", "RdmaFabricSwitchDown critical link-state f", at=minute)


def no_finding_is_lost(checkout: Path) -> None:
    """Every check of the manuals, and one that is yet to come, raises one alert of each severity."""
    for page in ("check", "fabric-check"):
        text = (checkout / f"man/rdmastat-{page}.8").read_text()
        checks = {name for names in re.findall(r"^\.It Li ([a-z, -]+?)(?: Pq .*)?$", text, re.M)
                  for name in names.split(" , ")} | {"future"}
        assert len(checks) > 15, checks
        s = Scenario(f"no finding of {page} goes without an alert")
        expected = []
        for check in sorted(checks):
            for severity in SEVERITIES:
                for link in ("",) if page == "check" else ("", "leaf/9 spine/1", "h0/1 leaf/1"):
                    name = f"{check} {severity} {link}"
                    expected.append({"instance": name, "severity": severity})
                    if page == "check":
                        # A storm would explain the pause of the others in its job.
                        s.target["job"] = check
                        s.finding(name, check, severity)
                    else:
                        s.fabric(name, *filter(None, [link]))
                        s.fabric_finding(name, check, severity, link, "symbol_error" if link[:1] == "l" else "")
        s.expect('count by (instance, severity) (ALERTS{alertstate="firing"})', 21, expected)


def main(checkout: Path) -> None:
    for write in (findings, exporters, peers, traffic, congestion, fabrics):
        write()
    no_finding_is_lost(checkout)
    rules = checkout / "deploy/alerts.yml"
    untested = set(re.findall(r"- alert: (\w+)", rules.read_text())).difference(*(s.alerts for s in SCENARIOS))
    if untested:
        sys.exit(f"no scenario raises {', '.join(sorted(untested))}")
    for alert in re.split(r"- alert: ", rules.read_text())[1:]:
        if "description:" not in alert.split("\n\n")[0]:
            sys.exit(f"{alert.split()[0]} has no description")
    json.dump({"rule_files": [str(rules)], "evaluation_interval": "1m", "tests": [
        {"name": s.name, "interval": "1m", "promql_expr_test": s.tests,
         "input_series": [{"series": name, "values": values} for name, values in s.series.items()]}
        for s in SCENARIOS]}, sys.stdout)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
