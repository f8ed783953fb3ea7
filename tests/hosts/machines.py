"""Healthy machines. GUIDs, addresses, serial numbers and counter values are made up."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from model import (DISABLED, ETHERNET, IB, NO_GUID, PCIE3, PCIE4, PCIE5, PCIE6, UP, Card, Device, Function, Host,
                   Netdev, Port)
from names import (BNXT, EFA_DEVICE, EFA_PORT, HFI1_DEVICE, HFI1_PORT, IONIC, IRDMA, MANA_DEVICE, MANA_PORT,
                   MLX4_DEVICE, MLX4_PORT, MLX5_IB, MLX5_ROCE, MLX5_VF, MLX5_VPORT, PMA, PMA_BASIC, PMA_ERRORS)


def mellanox(device: int, board: str, firmware: str, pcie: str, product: str, model: str = "") -> Card:
    files = {"hca_type": f"MT{device}", "board_id": board, "fw_ver": firmware, "hw_rev": "0x0"}
    vpd_va = "MLX:MN=MLNX:CSKU=V2:UUID=V3:PCI=V0:" + model
    return Card(f"15b3:{device:04x}", "mlx5_core", pcie, files, product, vpd_va, "mlx5")


def vf_of(card: Card) -> Card:
    return Card("15b3:101e", card.driver, "", {**card.files, "hca_type": "MT4126"})


CX7 = mellanox(4129, "MT_0000000838", "28.41.1000", PCIE5, "ConnectX-7 NDR adapter, one port", "MODL=CX7")
CX7_DUAL = mellanox(4129, "MT_0000000834", "28.41.1000", PCIE5, "ConnectX-7 NDR200 adapter, two ports", "MODL=CX7")
CX7_DGX = mellanox(4129, "MT_0000000891", "28.41.1000", PCIE5, "ConnectX-7 network module", "MODL=CX7")
CX7_BRIDGE = mellanox(4129, "MT_0000001121", "28.42.1274", PCIE4, "ConnectX7 mezz for Umbriel", "MODL=C7010Z")
CX7_LIMITED = replace(CX7_BRIDGE, vpd_va=CX7_BRIDGE.vpd_va.replace("MODL", "SMDL=SW_MNG:MODL"))
CX8 = mellanox(4131, "MT_0000001513", "40.47.3576", PCIE6, "ConnectX-8 mezzanine board", "MODL=C8280Z")
BF3 = mellanox(41692, "MT_0000001188", "32.47.3576", PCIE5, "BlueField-3 DPU, two ports", "MODL=D3B6")
CX3 = replace(mellanox(4099, "MT_1090120019", "2.42.5000", PCIE3, "ConnectX-3 FDR adapter, two ports"),
              driver="mlx4_core", vpd_va="", hwmon="", width=8)
EFA = Card("1d0f:efa1", "efa", "", {"fw_ver": "", "node_type": "7: unspecified", "node_desc": ""})
THOR2_NAME = "Broadcom NetXtreme-C/E RoCE Driver HCA"
THOR2 = Card("14e4:1760", "bnxt_en", PCIE5,
             {"hca_type": THOR2_NAME, "node_desc": THOR2_NAME, "fw_ver": "230.2.37.0", "hw_rev": "0x14e4"},
             "Broadcom BCM57608 400G adapter", hwmon="bnxt_en")
POLLARA_NAME = "AMD Pensando RoCE HCA"
POLLARA = Card("1dd8:1002", "ionic", PCIE5,
               {"hca_type": POLLARA_NAME, "node_desc": POLLARA_NAME, "fw_ver": "1.117.1-a-1", "hw_rev": "0x0"})
E810 = Card("8086:1592", "ice", PCIE4, {"fw_ver": "1.72", "node_desc": ""}, "Intel E810 100G adapter", hwmon="ice")
MANA = Card("1414:00ba", "mana", "", {"fw_ver": "", "node_desc": ""})
HFI1 = Card("8086:24f0", "hfi1", PCIE3, {"board_id": "Omni-Path adapter 100, one port", "fw_ver": "1.27.0"})
OFED = {"mlx5_core": "25.10-2.4.1"}

NDR, NDR200, HDR, EDR = "400 4X NDR", "200 2X NDR", "200 4X HDR", "100 4X EDR"


def speed_of(port: Port) -> int:
    return int(float(port.rate.split()[0])) if port.state == UP else 0


def single(address: str, card: Card, name: str, port: Port, netdev: str = "") -> Function:
    """A PCI function with one RDMA port, and the interface of that port."""
    if port.layer == ETHERNET and not port.gid_netdev:
        port = replace(port, gid_netdev=netdev)
    netdevs = (Netdev(netdev, speed_of(port), port.layer),) if netdev else ()
    return Function(address, card, (Device(name, (port,)),), netdevs)


def pci(bus: int, function: int = 0) -> str:
    return f"0000:{bus:02x}:00.{function}"


def mlx5_ib(rate: str, gbps: int = 0, state: tuple[str, str] = UP) -> Port:
    return Port(IB, rate, gbps, state, PMA, MLX5_IB)


def mlx5_roce(rate: str, gbps: int = 0, state: tuple[str, str] = UP) -> Port:
    return Port(ETHERNET, rate, gbps, state, PMA, MLX5_ROCE)


def mlx5_vf(layer: str, rate: str, gbps: int = 0, state: tuple[str, str] = UP) -> Port:
    return Port(layer, rate, gbps, state, PMA, MLX5_VF)


def irdma(rate: str, gbps: int = 0, state: tuple[str, str] = UP) -> Port:
    return Port(ETHERNET, rate, gbps, state, hw_counters=IRDMA, files={"lid": "0x1"})


UNUSED_IB = mlx5_ib("10 4X SDR", state=DISABLED)
UNUSED_ROCE = mlx5_roce("40 4X QDR", state=DISABLED)
RAIL_BUSES = (0x18, 0x40, 0x4F, 0x5E, 0x9A, 0xC0, 0xCE, 0xDC)
GB300_DOMAINS = (0x00, 0x02, 0x10, 0x12)


def rails(card: Card, numbers: Iterable[int]) -> list[Function]:
    port = mlx5_ib(NDR, 100)
    return [single(pci(bus), card, f"mlx5_{n}", port, f"ibp{bus}s0") for bus, n in zip(RAIL_BUSES, numbers)]


def dgx_h100() -> Host:
    return Host(rails(CX7_DGX, (0, 3, 4, 5, 6, 9, 10, 11)) + [
        single(pci(0x29), CX7_DUAL, "mlx5_1", mlx5_ib(NDR200, 10), "ibp41s0f0"),
        single(pci(0x29, 1), CX7_DUAL, "mlx5_2", mlx5_roce(EDR), "enp41s0f1np1"),
        single(pci(0xAA), CX7_DUAL, "mlx5_7", mlx5_ib(NDR200, 10), "ibp170s0f0"),
        single(pci(0xAA, 1), CX7_DUAL, "mlx5_8", UNUSED_IB, "ibp170s0f1"),
        single(pci(0x82), E810, "irdma0", irdma(EDR), "ens6f0"),
        single(pci(0x82, 1), E810, "irdma1", irdma("2.5 1X SDR", state=DISABLED), "ens6f1"),
    ], module_versions=OFED)


def hgx_b200() -> Host:
    full = replace(mlx5_ib("100 2X HDR"), files={"sm_lid": "0x2"})
    limited = replace(full, einval=PMA_ERRORS)
    bridge = [(CX7_LIMITED, limited)] * 2 + [(CX7_BRIDGE, full)] * 2
    return Host([
        *(single(pci(5, n), card, f"mlx5_{n}", port, f"ibp5s0f{n}") for n, (card, port) in enumerate(bridge)),
        *rails(CX7, (4, 7, 8, 9, 10, 13, 14, 15)),
        single(pci(0x29), BF3, "mlx5_5", mlx5_ib(NDR200, 10), "ibp41s0f0"),
        single(pci(0x29, 1), BF3, "mlx5_6", mlx5_roce(EDR), "enp41s0f1np1"),
        single(pci(0xAA), BF3, "mlx5_11", mlx5_ib(NDR200, 10), "ibp170s0f0"),
        single(pci(0xAA, 1), BF3, "mlx5_12", UNUSED_ROCE, "enp170s0f1np1"),
    ], module_versions=OFED)


def connectx8() -> Host:
    whole = replace(mlx5_ib("800 4X XDR", 400), files={"cap_mask": "0xa751ec48"})
    plane = Port(IB, "200 1X XDR", 100, counters=PMA, files={"cap_mask": "0xa750e848"})
    return Host([
        *(Function(f"{domain:04x}:03:00.0", CX8, (Device(f"mlx5_{n}", (whole,)), Device(f"smi{n}", (plane,) * 4)),
                   (Netdev(f"ibP{domain}p3s0" if domain else "ibp3s0", 800, IB),))
          for n, domain in enumerate(GB300_DOMAINS)),
        *(single(f"0016:01:00.{n}", BF3, f"mlx5_{4 + n}", mlx5_roce(NDR), f"enP22s22f{n}np{n}") for n in (0, 1)),
    ], module_versions=OFED)


def aws_p5() -> Host:
    port = Port("Unknown", EDR, 25, hw_counters=EFA_PORT, files={"lid_mask_count": "1", "cap_mask": "0x00000000"})
    buses = [79 + 17 * gpu + n for gpu in range(8) for n in range(4)]
    return Host([Function(pci(bus), EFA, (Device(f"rdmap{bus}s0", (port,), EFA_DEVICE),)) for bus in buses],
                module_versions={"efa": "3.1.0g"})


def broadcom() -> Host:
    port = Port(ETHERNET, NDR, 100, counters=PMA_BASIC, hw_counters=BNXT, einval=PMA_BASIC)
    return Host([single(pci(bus), THOR2, f"bnxt_re{n}", port, f"enp{bus}s0np0") for n, bus in enumerate(RAIL_BUSES)],
                module_versions={"bnxt_re": "230.2.52.0"})


def pollara() -> Host:
    port = Port(ETHERNET, NDR, 100, hw_counters=IONIC)
    return Host([
        *(single(pci(bus), POLLARA, f"ionic_{n}", port, f"benic{n + 1}p1") for n, bus in enumerate(RAIL_BUSES)),
        single(pci(0x29), CX7_DUAL, "mlx5_0", mlx5_roce(NDR200), "enp41s0f0np0"),
        single(pci(0x29, 1), CX7_DUAL, "mlx5_1", UNUSED_ROCE, "enp41s0f1np1"),
    ])


def mlx5_bond() -> Host:
    functions, bonds = [], []
    for n, bus in enumerate(RAIL_BUSES[::2]):
        bond, slaves = f"bond{n}", [f"enp{bus}s0f{i}np{i}" for i in (0, 1)]
        device = Device(f"mlx5_bond_{n}", (replace(mlx5_roce(HDR, 300), gid_netdev=bond),))
        for i, slave in enumerate(slaves):
            netdev = Netdev(slave, 200, master=bond, files={
                "bonding_slave/state": "active", "bonding_slave/mii_status": "up",
                "bonding_slave/link_failure_count": "0"})
            functions.append(Function(pci(bus, i), CX7_DUAL, () if i else (device,), (netdev,)))
        bonds.append(Netdev(bond, 400, files={
            "bonding/mode": "802.3ad 4", "bonding/slaves": " ".join(slaves), "bonding/mii_status": "up"}))
    return Host(functions, tuple(bonds))


def mlx5_switchdev() -> Host:
    # One device spans four PFs. Each has 18 ports: its own vport, 16 possible VFs, and its uplink.
    up = Port(ETHERNET, NDR200, counters=PMA, hw_counters=MLX5_VPORT, gids=False, files={"cap_mask": "0x00000000"})
    ports = tuple(up if n in (2, 18, 36, 54, 72) else replace(up, state=DISABLED) for n in range(1, 73))
    functions = []
    for rail, domain in enumerate(GB300_DOMAINS):
        slot, vf = f"{domain:04x}:03:00", f"rdma_vf_rail{rail}"
        switch = {"phys_switch_id": f"02000000000000{rail:02x}"}
        uplinks = [Netdev(f"eth_r{rail}_p{n}", 200, files={**switch, "phys_port_name": f"p{n}"}) for n in range(4)]
        representor = Netdev(f"eth_r{rail}_vf0", 200, files={**switch, "phys_port_name": "pf0vf0"})
        vf_port = mlx5_vf(ETHERNET, NDR200, 100) if rail < 2 else mlx5_vf(ETHERNET, NDR200, state=DISABLED)
        functions += [
            Function(f"{slot}.0", CX8, (Device(f"rdma_rail{rail}", ports, MLX5_ROCE),), (uplinks[0], representor)),
            *(Function(f"{slot}.{n}", CX8, (), (uplinks[n],)) for n in (1, 2, 3)),
            replace(single(f"{slot}.4", vf_of(CX8), vf, vf_port, vf), physfn=f"{slot}.0"),
        ]
    return Host(functions, module_versions={"mlx5_core": "26.01-1.0.0"})


def sriov() -> Host:
    functions = []
    for pf, bus in enumerate((0x18, 0x9A)):
        functions.append(single(pci(bus), CX7, f"mlx5_{pf}", mlx5_ib(NDR, 10), f"ibp{bus}s0"))
        for n in range(4):
            port = mlx5_vf(IB, NDR, 50) if n < 3 else mlx5_vf(IB, NDR, state=NO_GUID)
            vf = single(pci(bus, n + 1), vf_of(CX7), f"mlx5_{2 + 4 * pf + n}", port, f"ibp{bus}s0v{n}")
            functions.append(replace(vf, physfn=pci(bus)))
    return Host(functions, module_versions=OFED)


def azure() -> Host:
    rdma = Device("mana_0", (Port(ETHERNET, EDR, hw_counters=MANA_PORT, gid_netdev="eth0"),), MANA_DEVICE)
    raw = Device("manae_0", (Port(ETHERNET, EDR, gids=False),))
    rail = mlx5_vf(IB, NDR, 100)
    return Host([
        *(single(f"010{n + 1}:00:00.0", vf_of(CX7), f"mlx5_ib{n}", rail, f"ib{n}") for n in range(8)),
        Function("7870:00:00.0", MANA, (rdma, raw), (Netdev("enP30832s1", 100, master="eth0"),)),
    ], (Netdev("eth0", 100),), OFED)


def e810() -> Host:
    iwarp = replace(E810, files={**E810.files, "node_type": "4: RNIC"})
    return Host([single(pci(0x4B), E810, "irdma0", irdma(EDR, 40), "ens785f0"),
                 single(pci(0x4B, 1), iwarp, "irdma1", irdma("25 1X EDR", 10), "ens785f1")])


def omnipath() -> Host:
    port = Port(IB, EDR, 40, counters=PMA, hw_counters=HFI1_PORT)
    return Host([Function(pci(0x18), HFI1, (Device("hfi1_0", (port,), HFI1_DEVICE),), (Netdev("ib0", 100, IB),))])


def mlx4() -> Host:
    ports = (Port(IB, "56 4X FDR", 20, counters=PMA, hw_counters=MLX4_PORT),
             Port(ETHERNET, "40 4X QDR", 10, counters=PMA, hw_counters=MLX4_PORT, gid_netdev="enp130s0d1"))
    netdevs = (Netdev("ib0", 56, IB), Netdev("enp130s0d1", 40, files={"dev_port": "1"}))
    return Host([Function(pci(0x82), CX3, (Device("mlx4_0", ports, MLX4_DEVICE),), netdevs)],
                module_versions={"mlx4_core": "4.0-0"})


KINDS = {
    make.__name__.replace("_", "-"): make
    for make in (dgx_h100, hgx_b200, connectx8, aws_p5, broadcom, pollara, mlx5_bond, mlx5_switchdev, sriov, azure,
                 e810, omnipath, mlx4)
}
