"""Writes a machine as a sysfs tree."""

from __future__ import annotations

import os
import zlib
from collections.abc import Mapping
from pathlib import Path

from machines import CX3, HFI1
from model import ETHERNET, IB, NO_GUID, UP, Card, Device, Function, Host, Netdev, Port
from names import TRAFFIC, UPTIME, Names


def write(folder: Path, files: Mapping[str, object]) -> None:
    """Writes in place and only what differs, so that a reader's open files and folders stay valid."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, value in files.items():
        path = folder / name
        data = value if isinstance(value, bytes) else f"{value}\n".encode()
        path.parent.mkdir(parents=True, exist_ok=True)
        if not path.exists() or path.read_bytes() != data:
            with open(os.open(path, os.O_WRONLY | os.O_CREAT, 0o644), "wb") as file:
                file.write(data)
                file.truncate()


def link(path: Path, target: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    target.mkdir(parents=True, exist_ok=True)
    if not path.is_symlink():
        path.symlink_to(os.path.relpath(target, path.parent))


def guid_of(address: str) -> int:
    return 0x02 << 56 | zlib.crc32(address.encode()) << 8


def grouped(number: int, size: int, group: int) -> str:
    return number.to_bytes(size, "big").hex(":", group)


def vpd_of(card: Card, slot: str) -> bytes:
    def resource(tag: int, data: bytes) -> bytes:
        return bytes([tag]) + len(data).to_bytes(2, "little") + data

    keywords = {"PN": "900-00000-0000", "SN": f"XX{zlib.crc32(slot.encode()):010d}", "VA": card.vpd_va, "RV": "\0"}
    fields = b"".join(key.encode() + bytes([len(text)]) + text.encode() for key, text in keywords.items() if text)
    body = (resource(0x82, card.product.encode()) + resource(0x90, fields))[:-1]
    return body + bytes([-sum(body) % 256, 0x78])  # RV's checksum, and the end tag


def pcie_files(card: Card) -> dict[str, object]:
    speed = card.pcie or "Unknown"
    return {"current_link_speed": speed, "current_link_width": card.width if card.pcie else 0,
            "max_link_speed": speed, "max_link_width": card.width if card.pcie else 255}


class Tree:
    def __init__(self, root: Path, host: Host, seconds: float) -> None:
        self.root, self.host, self.seconds = root, host, seconds
        self.netdevs: dict[str, Path] = {}

    def write_all(self) -> None:
        for netdev in self.host.virtual_netdevs:
            self.write_netdev(self.root / "devices/virtual", netdev)
        for function in self.host.functions:
            self.write_function(function)
        for module, version in self.host.module_versions.items():
            write(self.root / "module" / module, {"version": version})
        write(self.root / "module/ib_core/parameters", {"netns_mode": "Y"})

    def folder_of(self, address: str) -> Path:
        """Each slot has a root port of its own, unless it is on the root bus."""
        domain, bus = address[:4], int(address[5:7], 16)
        if bus == 0:
            return self.root / f"devices/pci{domain}:00/{address}"
        return self.root / f"devices/pci{domain}:{bus - 1:02x}/{domain}:{bus - 1:02x}:01.0/{address}"

    def write_function(self, function: Function) -> None:
        address, card = function.address, function.card
        folder = self.folder_of(address)
        vendor, device_id = card.pci_id.split(":")
        is_infiniband = any(netdev.layer == IB for netdev in function.netdevs[:1])
        pci_class = "0x020800" if card is HFI1 else "0x020700" if is_infiniband else "0x020000"
        domain, bus = int(address[:4], 16), int(address[5:7], 16)
        numa_node = int(bus >= 0x80 or 0x10 <= domain <= 0x16 or 0x105 <= domain <= 0x108)
        write(folder, {"vendor": "0x" + vendor, "device": "0x" + device_id, "class": pci_class, "numa_node": numa_node,
                       "uevent": f"DRIVER={card.driver}\nPCI_ID={card.pci_id.upper()}\nPCI_SLOT_NAME={address}",
                       **pcie_files(card)})
        link(self.root / "bus/pci/devices" / address, folder)
        link(folder / "driver", self.root / "bus/pci/drivers" / card.driver)
        link(self.root / "bus/pci/drivers" / card.driver / "module", self.root / "module" / card.driver)
        if card.pcie:
            for name, total in (("correctable", "COR"), ("nonfatal", "NONFATAL"), ("fatal", "FATAL")):
                write(folder, {f"aer_dev_{name}": f"Undefined 0\nTOTAL_ERR_{total} 0"})
            write(folder.parent, {"class": "0x060400", **pcie_files(card)})
            link(self.root / "bus/pci/devices" / folder.parent.name, folder.parent)
        if card.product:
            write(folder, {"vpd": vpd_of(card, address[:-2])})
            (folder / "vpd").chmod(0o600)
        if card.hwmon:
            sensor = folder / f"hwmon/hwmon{self.host.functions.index(function)}"
            write(sensor, {"name": card.hwmon, "temp1_input": 58000, "temp1_crit": 105000})
            link(self.root / "class/hwmon" / sensor.name, sensor)
        vfs = [other.address for other in self.host.functions if other.physfn == address]
        for n, vf in enumerate(vfs):
            write(folder, {"sriov_numvfs": len(vfs), "sriov_totalvfs": 16})
            link(folder / f"virtfn{n}", self.folder_of(vf))
            link(self.folder_of(vf) / "physfn", folder)
        for netdev in function.netdevs:
            link(self.write_netdev(folder, netdev) / "device", folder)
        for device in function.devices:
            self.write_device(folder / "infiniband" / device.name, function, device)

    def write_netdev(self, parent: Path, netdev: Netdev) -> Path:
        folder = self.netdevs[netdev.name] = parent / "net" / netdev.name
        is_up, is_ethernet = int(netdev.gbps > 0), netdev.layer == ETHERNET
        write(folder, {
            "ifindex": len(self.netdevs) + 1, "type": 1 if is_ethernet else 32, "mtu": 9000 if is_ethernet else 2044,
            "address": grouped(0x02 << 40 | len(self.netdevs), 6 if is_ethernet else 20, 1), "dev_port": 0,
            "operstate": "up" if is_up else "down", "carrier": is_up, "speed": netdev.gbps * 1000 or -1,
            # Drivers take the carrier down once while they start.
            "carrier_down_count": 1, "carrier_up_count": is_up, "carrier_changes": 1 + is_up,
            "statistics/rx_crc_errors": 0, **netdev.files})
        link(self.root / "class/net" / netdev.name, folder)
        if netdev.master:
            master = self.netdevs[netdev.master]
            link(folder / "master", master)
            link(folder / f"upper_{netdev.master}", master)
            link(master / f"lower_{netdev.name}", folder)
        return folder

    def write_device(self, folder: Path, function: Function, device: Device) -> None:
        guid = 0 if device.ports[0].state == NO_GUID else guid_of(function.address)
        write(folder, {"node_type": "1: CA", "node_desc": f"node01 {device.name}", "node_guid": grouped(guid, 8, 2),
                       "sys_image_guid": grouped(guid_of(function.address[:-1] + "0"), 8, 2),
                       **function.card.files})
        link(self.root / "class/infiniband" / device.name, folder)
        link(folder / "device", folder.parent.parent)
        uverbs = folder.parent.parent / f"infiniband_verbs/uverbs{zlib.crc32(device.name.encode())}"
        write(uverbs, {"ibdev": device.name})
        link(self.root / "class/infiniband_verbs" / uverbs.name, uverbs)
        self.write_counters(folder / "hw_counters", device.hw_counters)
        lid = 10 + self.host.functions.index(function)
        for number, port in enumerate(device.ports, 1):
            self.write_port(folder / f"ports/{number}", port, guid + number if function.card is CX3 else guid, lid)

    def write_port(self, folder: Path, port: Port, guid: int, lid: int) -> None:
        gbps, width, speed = port.rate.split()
        is_infiniband, is_up = port.layer == IB, port.state == UP
        write(folder, {
            "state": port.state[0], "phys_state": port.state[1], "link_layer": port.layer,
            "rate": f"{gbps} Gb/sec ({width} {speed})", "cap_mask": "0xa751e848" if is_infiniband else "0x00010000",
            "lid": hex((lid if is_up else 0xFFFF) if is_infiniband else 0), "lid_mask_count": 0,
            "sm_lid": hex(is_infiniband and is_up), "sm_sl": 0, "pkeys/0": "0xffff", **port.files})
        for name in ("gids", "gid_attrs/ndevs", "gid_attrs/types"):
            write(folder / name, {})
        if port.gids:
            # Reading the interface of a GID that has none fails with EINVAL.
            write(folder, {"gids/0": grouped(0xFE80 << 112 | guid, 16, 2), "gid_attrs/ndevs/0": port.gid_netdev or b""})
        self.write_counters(folder / "counters", port.counters, port.gbps, port.einval)
        self.write_counters(folder / "hw_counters", port.hw_counters, port.gbps)

    def write_counters(self, folder: Path, names: Names, gbps: int = 0, einval: Names = ()) -> None:
        if not names:
            return
        sent = round(gbps * 125_000_000 * (UPTIME + self.seconds))
        values = {name: b"" if name in einval else sent // TRAFFIC[name] if name in TRAFFIC else 0 for name in names}
        write(folder, {**values, "lifespan": 12} if folder.name == "hw_counters" else values)
