"""What can happen to the cluster. Each function plants one thing, and says what `report` should make of it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from cluster import NEVER, Cluster, Hosts


@dataclass
class Truth:
    is_fault: bool = True  # Of the network or of a host.
    host: int | None = None
    rail: int | None = None
    is_slow: bool = False  # For no such fault.
    may_be_hidden: bool = False  # By counters that are full. No other host may then be blamed.


def at_port(cluster: Cluster) -> Truth:
    return Truth(host=cluster.culprit, rail=cluster.rail)


def while_it_lasts(cluster: Cluster, effect: Callable[[Hosts], None]) -> None:
    """For good, for some minutes, or on and off."""
    length, cycle = cluster.dice.choice(((NEVER, NEVER), (400, NEVER), (70, 200)))

    def timed(second: int, hosts: Hosts) -> None:
        if second > cluster.onset and (second - cluster.onset) % cycle <= length:
            effect(hosts)

    cluster.effects.append(timed)


def hold_back(cluster: Cluster, hosts: Hosts, pace: float) -> None:
    """Some collectives wait for their slowest rail, and in others the rails run apart."""
    cluster.slow_down(hosts, pace, [cluster.rail] if cluster.culprit % 2 else None)


def kill_job(cluster: Cluster, silent: list[int], rails: list[int]) -> None:
    """These hosts stop answering. Their peers give up after a while, and then the job ends."""
    patience = cluster.dice.choice((10, 30, 70))
    cluster.end = cluster.onset + patience + cluster.dice.choice((10, 60, 600))

    def effect(second: int, hosts: Hosts) -> None:
        if second > cluster.onset:
            cluster.slow_down(hosts, 0)
        for peer in {peer for host in silent for peer in cluster.peers_of(host)} - set(silent):
            for rail in rails if second == cluster.onset + patience else ():
                hosts[peer][rail].counts.update(timeouts=28, gave_up=4, flushed=60)

    cluster.effects.append(effect)


def take_down(cluster: Cluster, victims: list[int], times: list[range]) -> None:
    def effect(second: int, hosts: Hosts) -> None:
        for down in times:
            for host in victims:
                hosts[host][cluster.rail].is_up &= second not in down
                hosts[host][cluster.rail].counts["flaps"] += second == down.start
            if second in down:
                cluster.slow_down(hosts, 0)

    cluster.effects.append(effect)


def leaf_of(cluster: Cluster) -> list[int]:
    return [(cluster.culprit + step) % len(cluster.busy) for step in range(4)]


def nothing(cluster: Cluster) -> Truth:
    return Truth(False)


def job_ends(cluster: Cluster) -> Truth:
    cluster.end = cluster.onset
    return Truth(False)


def idle_reboot(cluster: Cluster) -> Truth:
    cluster.outages[cluster.size - 1] = range(cluster.onset, cluster.onset + 300)
    return Truth(False)


def bad_cable(cluster: Cluster) -> Truth:
    share = cluster.dice.choice((1e-6, 1e-5, 3e-4))

    def effect(hosts: Hosts) -> None:
        hold_back(cluster, hosts, 0.55)
        for peer in cluster.peers_of(cluster.culprit):
            lost = cluster.lose(hosts, peer, cluster.culprit, cluster.rail, share)
            hosts[cluster.culprit][cluster.rail].counts["damaged"] += lost

    while_it_lasts(cluster, effect)
    return at_port(cluster)


def bad_switch_port(cluster: Cluster) -> Truth:
    """What the culprit sends is damaged, which only its switch counts."""

    def effect(hosts: Hosts) -> None:
        hold_back(cluster, hosts, 0.5)
        for peer in cluster.peers_of(cluster.culprit):
            cluster.lose(hosts, cluster.culprit, peer, cluster.rail, 2e-5)

    while_it_lasts(cluster, effect)
    return at_port(cluster)


def slow_receiver(cluster: Cluster) -> Truth:
    share = cluster.dice.uniform(0.25, 0.7)

    def effect(hosts: Hosts) -> None:
        hold_back(cluster, hosts, 1 - share)
        hosts[cluster.culprit][cluster.rail].pausing = share
        for host in set(cluster.busy) - {cluster.culprit}:
            hosts[host][cluster.rail].held += share * cluster.dice.uniform(0.3, 0.8)

    while_it_lasts(cluster, effect)
    return Truth(host=cluster.culprit, rail=cluster.rail, may_be_hidden=cluster.adapter.wait_bits < 64)


def narrow_pcie(cluster: Cluster) -> Truth:
    since = cluster.dice.choice((-1, cluster.onset))

    def effect(second: int, hosts: Hosts) -> None:
        if second > since:
            hold_back(cluster, hosts, 0.45)
            hosts[cluster.culprit][cluster.rail].pcie_width = 4
            hosts[cluster.culprit][cluster.rail].pausing = 0.3
            for peer in cluster.peers_of(cluster.culprit):
                hosts[peer][cluster.rail].held += 0.2

    cluster.effects.append(effect)
    return at_port(cluster)


def flapping(cluster: Cluster) -> Truth:
    """Too briefly to end the job, and perhaps for any sample to see."""
    times = [range(start, start + 10) for start in range(cluster.onset, cluster.SECONDS - 100, 245)]
    take_down(cluster, [cluster.culprit], times)

    def effect(second: int, hosts: Hosts) -> None:
        for peer in cluster.peers_of(cluster.culprit):
            hosts[peer][cluster.rail].counts["timeouts"] += 40 * any(second in down for down in times)

    cluster.effects.append(effect)
    return at_port(cluster)


def dead_link(cluster: Cluster) -> Truth:
    take_down(cluster, [cluster.culprit], [range(cluster.onset, NEVER)])
    kill_job(cluster, [cluster.culprit], [cluster.rail])
    return at_port(cluster)


def crash(cluster: Cluster) -> Truth:
    cluster.outages[cluster.culprit] = range(cluster.onset, cluster.dice.choice((cluster.onset + 400, NEVER)))
    kill_job(cluster, [cluster.culprit], list(range(cluster.rails)))
    return Truth(host=cluster.culprit)


def dead_leaf(cluster: Cluster) -> Truth:
    take_down(cluster, leaf_of(cluster), [range(cluster.onset, cluster.dice.choice((cluster.onset + 200, NEVER)))])
    kill_job(cluster, leaf_of(cluster), [cluster.rail])
    return Truth(rail=cluster.rail)


def bad_uplink(cluster: Cluster) -> Truth:
    def effect(hosts: Hosts) -> None:
        hold_back(cluster, hosts, 0.6)
        for host in leaf_of(cluster):
            cluster.lose(hosts, host, (host + 4) % len(cluster.busy), cluster.rail, 1e-5)

    while_it_lasts(cluster, effect)
    return Truth(rail=cluster.rail)


def straggler(cluster: Cluster) -> Truth:
    pace = cluster.dice.uniform(0.3, 0.6)
    cluster.effects.append(lambda second, hosts: cluster.slow_down(hosts, pace if second > cluster.onset else 1))
    return Truth(False, is_slow=True)


def hang(cluster: Cluster) -> Truth:
    cluster.effects.append(lambda second, hosts: cluster.slow_down(hosts, 0 if second > cluster.onset else 1))
    return Truth(False, is_slow=True)


FAULTS = (nothing, job_ends, idle_reboot, bad_cable, bad_switch_port, slow_receiver, narrow_pcie, flapping, dead_link,
          crash, dead_leaf, bad_uplink, straggler, hang)
