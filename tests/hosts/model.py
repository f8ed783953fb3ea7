"""What a machine is made of."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from names import Names

IB, ETHERNET = "InfiniBand", "Ethernet"
UP = ("4: ACTIVE", "5: LinkUp")
DISABLED = ("1: DOWN", "3: Disabled")
NO_GUID = ("1: DOWN", "5: LinkUp")  # an InfiniBand VF that nobody has been given
PCIE3, PCIE4, PCIE5, PCIE6 = (f"{speed}.0 GT/s PCIe" for speed in (8, 16, 32, 64))


@dataclass(frozen=True)
class Port:
    layer: str
    rate: str  # "400 4X NDR"
    gbps: int = 0  # the traffic that its counters show, in each direction
    state: tuple[str, str] = UP
    counters: Names = ()
    hw_counters: Names = ()
    einval: Names = ()  # counters whose read fails; written as empty files
    gids: bool = True
    gid_netdev: str = ""
    files: Mapping[str, str] = field(default_factory=dict)  # these override what the rest implies


@dataclass(frozen=True)
class Device:
    name: str
    ports: tuple[Port, ...]
    hw_counters: Names = ()


@dataclass(frozen=True)
class Netdev:
    name: str
    gbps: int  # its speed; 0 if it is down
    layer: str = ETHERNET
    master: str = ""
    files: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Card:
    pci_id: str
    driver: str
    pcie: str  # "" where the function reports no link, as a VF does
    files: Mapping[str, str]  # in the folder of each of its RDMA devices
    product: str = ""  # the name in its VPD; "" for no VPD
    vpd_va: str = ""
    hwmon: str = ""
    width: int = 16


@dataclass(frozen=True)
class Function:
    address: str
    card: Card
    devices: tuple[Device, ...] = ()
    netdevs: tuple[Netdev, ...] = ()
    physfn: str = ""


@dataclass(frozen=True)
class Host:
    functions: list[Function]
    virtual_netdevs: tuple[Netdev, ...] = ()
    module_versions: Mapping[str, str] = field(default_factory=dict)
