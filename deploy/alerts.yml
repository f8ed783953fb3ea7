# Alerts for rdmastat-exporter. docs/alerts.md lists them. This file needs no other.
# The label `check` is explained in rdmastat-check(8) and rdmastat-fabric-check(8).
# Within a group, each rule sees the results of those above it, so keep their order.
groups:
  # The findings of `rdmastat check`. Change its limits in the exporter's arguments, not here.
  - name: rdmastat
    rules:
      # A dead exporter is known by its job's name, or by what it once served.
      - record: rdma:exporter_up
        expr: >
          up{job=~".*rdmastat.*"}
          or up and on (job, instance) rdma_scrape_success
          or up == 0 and on (job, instance) last_over_time(rdma:exporter_up[1h])

      # A failed scrape mends nothing, so findings stand until RdmaExporterDown has taken over.
      - record: rdma:findings
        expr: >
          rdma_check_findings{severity!="note"}
          or rdma:findings and on (job, instance) (rdma:exporter_up == 0 and max_over_time(rdma:exporter_up[5m]) == 1)

      - record: rdma:dead_ports
        expr: rdma:findings{severity="critical", check=~"link-down|port-down|link-training|vanished"}

      # Asking for a finding leaves out the VFs of pods, unused management links, and counters that are ignored.
      - record: rdma:flapping_ports
        expr: >
          round(increase(rdma_port_flaps_total[1h])) >= 3
          and on (job, instance, device, port) last_over_time(rdma:findings{check="increase", severity="critical"}[1h])

      # Without what follows from a dead or flapping port.
      - record: rdma:causes
        expr: >
          rdma:dead_ports
          or rdma:findings
            unless on (job, instance, device, port) rdma:dead_ports
            unless (rdma:findings{check="expect-ports"} and on (job, instance) rdma:dead_ports)
            unless (rdma:findings{check="increase"} and on (job, instance, device, port) rdma:flapping_ports)

      # link-down turns into port-down when the exporter restarts. It stays one alert.
      - alert: RdmaLinkDown
        expr: max without (check) (rdma:dead_ports{check!="vanished"})
        for: 2m
        labels: {severity: critical, check: link-down}
        annotations:
          summary: "{{ $labels.instance }} {{ $labels.device }}/{{ $labels.port }} is down"
          description: "Drain the node. Check the cable and the switch port, and read the kernel log."

      - alert: RdmaDeviceVanished
        expr: rdma:dead_ports{check="vanished"}
        labels: {severity: critical, check: vanished}
        annotations:
          summary: "{{ $labels.instance }} {{ $labels.device }}/{{ $labels.port }} has gone"
          description: "Drain the node, and read its kernel log for PCIe and firmware errors."

      - alert: RdmaUnusedDeviceVanished
        expr: rdma:causes{check="vanished", severity="warning"}
        labels: {severity: warning, check: vanished}
        annotations:
          summary: "{{ $labels.instance }} {{ $labels.device }}/{{ $labels.port }}, which was down, has gone"
          description: "Read the kernel log. If the card was removed on purpose, reload the exporter."

      - alert: RdmaLinkFlapping
        expr: rdma:flapping_ports
        labels: {severity: critical, check: flapping}
        annotations:
          summary: >-
            {{ $labels.instance }} {{ $labels.device }}/{{ $labels.port }} went down {{ $value }} times in an hour
          description: "Drain the node. Reseat the cable and clean both ends, and replace it if the link still flaps."

      # A bad cable raises several counters. This is one alert for the port, with the worst severity.
      - alert: RdmaErrorsRising
        expr: >
          max without (counter) (
            rdma:causes{check="increase", severity="critical"}
            or ignoring (counter, severity) rdma:causes{check="increase"})
        labels: {check: increase}
        annotations:
          summary: >-
            {{ $labels.instance }} {{ $labels.device }}/{{ $labels.port }} has rising errors:
            {{- range printf "rdma:causes{check='increase',job=%q,instance=%q,device=%q,port=%q}"
            $labels.job $labels.instance $labels.device $labels.port | query | sortByLabel "counter" }}
            {{ .Labels.counter }}{{ end }}
          description: >-
            Run `rdmastat explain COUNTER` for what each means and what to do, and `rdmastat check 60` on the node to
            see whether it goes on.

      - alert: RdmaCounterSaturated
        expr: rdma:causes{check="saturated", severity="warning"}
        labels: {severity: warning, check: saturated}
        annotations:
          summary: >-
            {{ $labels.instance }} {{ $labels.device }}/{{ $labels.port }}: {{ $labels.counter }} has stopped at its
            maximum
          description: "It can show no new errors. Find what filled it, then clear it with `rdmastat fabric reset`."

      - alert: RdmaCountersReset
        expr: rdma:causes{check="reset", severity="warning"}
        labels: {severity: warning, check: reset}
        annotations:
          summary: >-
            {{ $labels.instance }} {{ $labels.device }}/{{ $labels.port }}: error counters were cleared, which may
            hide errors
          description: "If nobody cleared them on purpose, read the kernel log for a restart of the driver."

      - alert: RdmaPortNotConfigured
        expr: rdma:causes{check="link-state", severity="warning"}
        for: 2m
        labels: {severity: warning, check: link-state}
        annotations:
          summary: "{{ $labels.instance }} {{ $labels.device }}/{{ $labels.port }} is stuck in INIT or ARMED"
          description: "Run `rdmastat fabric sm` to see whether a subnet manager runs and reaches this port."

      - alert: RdmaPortSlow
        expr: max without (check) (rdma:causes{check=~"slow-port|rate-fell", severity="warning"})
        for: 2m
        labels: {severity: warning, check: slow-port}
        annotations:
          summary: >-
            {{ $labels.instance }} {{ $labels.device }}/{{ $labels.port }} is slower than it was, or than another
            port of its model
          description: "Reseat the cable, and check that it and the switch port allow the full width and speed."

      - alert: RdmaPauseStorm
        expr: rdma:causes{check="pause-storm"}
        for: 2m
        annotations:
          summary: >-
            {{ $labels.instance }} {{ $labels.device }}/{{ $labels.port }} pauses its switch, and holds back all who
            send to it
          description: >-
            The host takes data in too slowly. Run `rdmastat congestion` and `rdmastat status` on it, and check the
            adapter's PCIe link and the memory bandwidth.

      # Pause spreads, so while one host storms, the others are taken for its victims.
      - alert: RdmaPortPaused
        expr: rdma:causes{check="congestion"} unless on (job) last_over_time(rdma:findings{check="pause-storm"}[10m])
        for: 5m
        annotations:
          summary: "{{ $labels.instance }} {{ $labels.device }}/{{ $labels.port }} is paused most of the time"
          description: "No scraped host has a pause storm. Look for the full or stuck port in the switches' PFC counters."

      - alert: RdmaUnreadable
        expr: max without (check) (rdma:causes{check=~"unreadable|error", severity="unknown"})
        for: 2m
        labels: {severity: unknown, check: unreadable}
        annotations:
          summary: >-
            {{ $labels.instance }}{{ with $labels.device }} {{ . }}/{{ $labels.port }}{{ end }}: RDMA counters cannot
            be read
          description: "Run `rdmastat check` on the node for what fails, and read the kernel log."

      - alert: RdmaNoPorts
        expr: rdma:causes{check="no-ports", severity="unknown"}
        for: 2m
        labels: {severity: unknown, check: no-ports}
        annotations:
          summary: "{{ $labels.instance }} has no RDMA ports"
          description: "Check that the driver is loaded, and that the exporter's --link and --exclude leave a port."

      # Whatever the alerts above leave, also from checks that are newer than this file.
      - alert: RdmaCheckFailed
        expr: >
          rdma:causes{check!~"increase|pause-storm|congestion"}
          unless rdma:dead_ports
          unless rdma:causes{severity="warning", check=~"vanished|saturated|reset|link-state|slow-port|rate-fell"}
          unless rdma:causes{severity="unknown", check=~"unreadable|error|no-ports"}
        for: 2m
        annotations:
          summary: >-
            {{ $labels.instance }}{{ with $labels.device }} {{ . }}/{{ $labels.port }}{{ end }} fails the check
            {{ $labels.check }}{{ with $labels.counter }} on {{ . }}{{ end }}
          description: "Run `rdmastat check` on the node for the details."

      - alert: RdmaExporterDown
        expr: rdma:exporter_up == 0
        for: 2m
        labels: {severity: unknown, check: error}
        annotations:
          summary: "{{ $labels.instance }}: rdmastat-exporter does not answer"
          description: "Check that the node is up, then run `systemctl status rdmastat-exporter` on it."

      - alert: RdmaExporterOutdated
        expr: rdma_scrape_success unless on (job, instance) rdma_check_status
        for: 2m
        labels: {severity: unknown, check: error}
        annotations:
          summary: "{{ $labels.instance }}: rdmastat-exporter is too old for these alerts, so nothing is judged"
          description: "Upgrade rdmastat on the node, and restart the exporter."

      - record: rdma:active_port_rate_bytes_per_second
        expr: >
          rdma_port_rate_bytes_per_second * on (job, instance, device, port) group_left (hca_type, board_id, link_layer)
          (rdma_port_info{state=~"ACTIVE.*"} unless rdma_port_info{hca_type="", board_id=""})

  # What a node cannot know by itself. These infer what it should have, so they only warn.
  # Their limits on traffic and waiting are those of `rdmastat report`.
  - name: rdmastat-peers
    rules:
      # The ends of cables. A VF is one only in a guest, which does not see the card's own port.
      - record: rdma:links
        expr: >
          max by (job, instance, node_type, device, port, model) (label_join(
            rdma_port_info{role=~"physical|bond"}
            or rdma_port_info{role="vf"} unless on (job, instance, board_id) rdma_port_info{role!="vf"},
            "model", " ", "hca_type", "board_id", "link_layer"))

      # Nodes are alike if they have the same target label node_type. Without one, they are alike if they have about
      # as many ports of one model: 1, 2, 3-4, 5-8, 9-16 and so on.
      - record: rdma:link_kinds
        expr: >
          label_join(
            rdma:links{node_type=""} * on (job, instance, model) group_left (size)
              count_values by (job, instance, model) (
                "size", 2 ^ ceil(log2(count by (job, instance, model) (rdma:links)))),
            "kind", " ", "size", "model")
          or rdma:links{node_type!=""}

      # The line rate of each link, and 0 while it is down.
      - record: rdma:traits
        labels: {trait: rate}
        expr: >
          max without (model, size) (rdma:link_kinds) * on (job, instance, device, port) group_left ()
          (rdma_port_rate_bytes_per_second and rdma_port_state >= 4 or 0 * (rdma_port_state == 1))

      - record: rdma:traits
        labels: {trait: links}
        expr: count by (job, instance, node_type, kind) (rdma:link_kinds)

      # Of any model, so that a spare card of another make, or a cable in the other socket, is no fault.
      - record: rdma:traits
        labels: {trait: links-up}
        expr: >
          group by (job, instance, node_type, kind) (rdma:link_kinds) * on (job, instance) group_left ()
          sum by (job, instance) ((rdma_port_state > bool 1) and on (job, instance, device, port) rdma:links)

      # Two thirds of like nodes have more. One card is often cabled in several ways on purpose, so without a
      # node_type it takes nine tenths to call a port down or slow.
      - record: rdma:traits_below_peers
        expr: >
          rdma:traits < ignoring (instance) group_left () (
            (quantile without (instance) (0.1, rdma:traits{trait="rate", node_type=""})
              or quantile without (instance) (0.33, rdma:traits))
            and count without (instance) (rdma:traits) >= 3)

      # A missing card shifts the names of the others, so this counts, and the node's ports are not compared by name.
      - record: rdma:nodes_missing_links
        expr: >
          group by (job, instance) (
            rdma:traits_below_peers{trait="links"} and ignoring (trait) rdma:traits_below_peers{trait="links-up"})

      - record: rdma:ports_below_peers
        expr: >
          rdma:traits_below_peers{trait="rate"}
          unless on (job, instance) rdma:nodes_missing_links
          unless on (job, instance, device, port) rdma:findings{check=~
            "link-down|port-down|link-training|slave-down|slow-port|rate-fell|expect-rate"}

      # Each alert starts from a series of the exporter, to keep the target's labels for routing.
      - alert: RdmaRailMissing
        expr: >
          rdma_ports and on (job, instance) rdma:nodes_missing_links
          unless on (job, instance) (
            rdma:findings{check=~"vanished|expect-ports"}
            or rdma_check_findings{check="other-netns"}
            or rdma_port_scrape_success == 0)
        for: 5m
        labels: {severity: warning, check: peer-missing}
        annotations:
          summary: "{{ $labels.instance }} has fewer RDMA links than most nodes like it"
          description: "Compare `rdmastat status` with a healthy node, and read the kernel log."

      - alert: RdmaRailDown
        expr: >
          rdma_port_state == 1
          and on (job, instance, device, port) (
            rdma:ports_below_peers and on (job, instance, kind) rdma:traits_below_peers{trait="links-up"})
          unless on (job, instance) rdma:findings{check=~"no-link|expect-ports"}
        for: 5m
        labels: {severity: warning, check: peer-down}
        annotations:
          summary: "{{ $labels.instance }} {{ $labels.device }}/{{ $labels.port }} is down, and up on most like nodes"
          description: "Check its cable and switch port. If it is meant to be unused, give the node its own node_type."

      - alert: RdmaRailSlow
        expr: rdma_port_rate_bytes_per_second * 8 / 1e9 and on (job, instance, device, port) rdma:ports_below_peers > 0
        for: 5m
        labels: {severity: warning, check: peer-slow}
        annotations:
          summary: >-
            {{ $labels.instance }} {{ $labels.device }}/{{ $labels.port }} runs at {{ $value }} Gb/s, slower than on
            most like nodes
          description: "Reseat the cable, and check that it and the switch port allow the full width and speed."

      # The share of its line rate that an active link uses, as the mean of both directions.
      - record: rdma:link_utilisation:rate5m
        expr: >
          rdma:link_kinds * on (job, instance, device, port) group_left () (
            (rate(rdma_port_transmit_bytes_total[5m]) + rate(rdma_port_receive_bytes_total[5m])) / 2
            / (rdma_port_rate_bytes_per_second > 0 and rdma_port_state >= 4))

      # 1 for a link with under a tenth of its siblings' traffic, else 0. Only where two thirds of four or more
      # siblings are busy, which leaves out idle nodes and jobs on a few GPUs.
      - record: rdma:link_is_quiet
        expr: >
          rdma:link_utilisation:rate5m < bool ignoring (device, port) group_left () 0.1 * (
            quantile without (device, port) (0.33, rdma:link_utilisation:rate5m) > 0.01
            and count without (device, port) (rdma:link_utilisation:rate5m) >= 4)

      # A port that is quiet on many busy nodes has another use, such as storage.
      - record: rdma:quiet_rails
        expr: >
          rdma:link_is_quiet == 1 unless ignoring (instance) (
            avg without (instance) (rdma:link_is_quiet) > 0.33 and sum without (instance) (rdma:link_is_quiet) >= 2)

      # Several quiet rails are more likely a job that leaves some GPUs unused.
      - alert: RdmaRailIdle
        expr: >
          rdma_port_state and on (job, instance, device, port) rdma:quiet_rails
          and on (job, instance) count by (job, instance) (rdma:quiet_rails) == 1
          unless on (job, instance) rdma:nodes_missing_links
          unless on (job, instance, device, port) rdma:findings
        for: 30m
        labels: {severity: warning, check: idle-rail}
        annotations:
          summary: >-
            {{ $labels.instance }} {{ $labels.device }}/{{ $labels.port }} carries under a tenth of what the node's
            other rails do
          description: "Check which devices the job may use, as in NCCL_IB_HCA, and the port's address and routes."

      # The share of the time in which a busy link could not send. A full port_xmit_wait cannot tell, and gives none.
      - record: rdma:link_held:rate5m
        expr: >
          (rdma:link_utilisation:rate5m > bool 0.01 == 1) * on (job, instance, device, port) group_left () (
            sum without (direction, priority) (rate(rdma_port_pause_seconds_total{direction="rx"}[5m]))
            or 8 * rate(rdma_port_xmit_wait_total[5m]) / (rdma_port_rate_bytes_per_second > 0)
              unless ignoring (counter) max_over_time(rdma_counter_saturated{counter="port_xmit_wait"}[5m]))

      # A rail is the port of one name on like nodes, and its middle busy link stands for it.
      - record: rdma:rail_held:rate5m
        expr: >
          quantile by (job, node_type, kind, device, port) (0.5, rdma:link_held:rate5m)
          and count by (job, node_type, kind, device, port) (rdma:link_held:rate5m) >= 3

      - record: rdma:rail_utilisation:rate5m
        expr: >
          quantile by (job, node_type, kind, device, port) (0.5, rdma:link_utilisation:rate5m and rdma:link_held:rate5m)

      # Waiting is a fault only if it stands out among the rails, and traffic has fallen. No one host is blamed.
      - alert: RdmaRailCongested
        expr: >
          rdma:rail_held:rate5m > 0.02
          and rdma:rail_held:rate5m > ignoring (device, port) group_left ()
            3 * quantile without (device, port) (0.5, rdma:rail_held:rate5m)
          and rdma:rail_utilisation:rate5m < 0.8 * max_over_time(rdma:rail_utilisation:rate5m[6h])
          unless on (job, device, port) last_over_time(rdma:findings{check=~"pause-storm|congestion"}[10m])
        for: 10m
        labels: {severity: warning, check: congested-rail}
        annotations:
          summary: >-
            The rail {{ $labels.device }}/{{ $labels.port }} waits to send {{ $value | humanizePercentage }} of the
            time on most nodes, far more than the other rails, and carries less than it did
          description: >-
            Run `rdmastat report` for a host that takes data in slowly. If it names none, look at the uplinks of this
            rail's switches.

  # The findings of `rdmastat fabric check`, from an exporter with --fabric.
  - name: rdmastat-fabric
    rules:
      # These two also outlast a few failed scrapes.
      - record: rdma:fabric_findings
        expr: >
          rdma_fabric_check_findings{severity!="note"}
          or rdma:fabric_findings unless on (job, instance) rdma_fabric_nodes
            and on (job, instance) last_over_time(rdma_fabric_nodes[10m])

      - record: rdma:fabric_dead_switches
        expr: >
          rdma_fabric_node_up{type="switch"} == 0
          or rdma:fabric_dead_switches unless on (job, instance) rdma_fabric_nodes
            and on (job, instance) last_over_time(rdma_fabric_nodes[10m])

      # Without what follows from a dead or silent switch, a lost link, a missing subnet manager or a slow link.
      - record: rdma:fabric_causes
        expr: >
          rdma:fabric_findings
          unless on (job, instance, guid) rdma:fabric_dead_switches
          unless on (job, instance, guid, port) (
            last_over_time(rdma_fabric_port_lost_seconds[10m]) and on (job, instance, peer_guid)
            label_replace(rdma:fabric_dead_switches, "peer_guid", "$1", "guid", "(.*)"))
          unless (rdma:fabric_findings{check="unresponsive", severity="unknown"} and on (job, instance, guid, port) (
            rdma_fabric_port_state and on (job, instance, peer_guid)
            label_replace(rdma:fabric_findings{check="unresponsive", port="", guid!=""},
              "peer_guid", "$1", "guid", "(.*)")))
          unless (rdma:fabric_findings{check="counter"}
            and on (job, instance, guid, port) rdma_fabric_port_lost_seconds)
          unless (rdma:fabric_findings{check="link-state", severity="warning"}
            and on (job, instance) rdma:fabric_findings{check="subnet-manager", severity="critical"})
          unless (rdma:fabric_findings{check="ber"}
            and on (job, instance, guid, port) rdma:fabric_findings{check="counter", counter="symbol_error"})
          unless (rdma:fabric_findings{check="change"}
            and on (job, instance, guid, port) rdma:fabric_findings{check=~"link-width|link-speed"})

      # What a host's reboot also causes: its link goes, trains and returns with cleared counters.
      - record: rdma:fabric_host_events
        expr: >
          rdma:fabric_causes{check=~"link-state|unresponsive|counter", counter=~"|link_downed"}
          and on (job, instance, guid, port) (
            rdma:fabric_causes and on (job, instance, guid) rdma_fabric_node_up{type!="switch"}
            or rdma_fabric_port_state and on (job, instance, peer_guid)
              label_replace(rdma_fabric_node_up{type!="switch"}, "peer_guid", "$1", "guid", "(.*)")
            or rdma:fabric_host_events)

      - alert: RdmaFabricSwitchDown
        expr: rdma:fabric_dead_switches
        for: 2m
        labels: {severity: critical, check: link-state}
        annotations:
          summary: "The switch {{ $labels.name }} ({{ $labels.guid }}) has gone from the fabric"
          description: "Check its power and its console. The alerts of the hosts below it follow from this one."

      - alert: RdmaFabricLinkDown
        expr: rdma:fabric_causes{check="link-state", severity="critical"} unless rdma:fabric_host_events
        for: 2m
        annotations:
          summary: "{{ $labels.name }}/{{ $labels.port }} (to {{ $labels.peer }}/{{ $labels.peer_port }}) is down"
          description: "Reseat or replace the cable. If it was removed on purpose, reload the exporter."

      - alert: RdmaFabricHostLinkDown
        expr: rdma:fabric_host_events{check="link-state", severity="critical"}
        for: 20m
        annotations:
          summary: "{{ $labels.name }}/{{ $labels.port }} (to {{ $labels.peer }}/{{ $labels.peer_port }}) is down"
          description: "See whether the host is switched off. If it is on, check its cable and read its kernel log."

      - alert: RdmaFabricHostLinkUnstable
        expr: rdma:fabric_host_events unless rdma:fabric_host_events{check="link-state", severity="critical"}
        for: 20m
        annotations:
          summary: >-
            {{ $labels.name }}{{ with $labels.port }}/{{ . }}{{ end }}
            {{- with $labels.peer }} (to {{ . }}/{{ $labels.peer_port }}){{ end }} keeps failing the check
            {{ $labels.check }}{{ with $labels.counter }} on {{ . }}{{ end }}
          description: "See whether the host keeps rebooting. If not, run `rdmastat check` there and reseat its cable."

      - alert: RdmaFabricLinkDegraded
        expr: rdma:fabric_causes{check=~"link-width|link-speed"}
        for: 2m
        annotations:
          summary: >-
            {{ $labels.name }}/{{ $labels.port }} (to {{ $labels.peer }}/{{ $labels.peer_port }}) runs below its
            {{ if eq $labels.check "link-width" }}width{{ else }}speed{{ end }}
          description: "Reseat the cable and clean both ends. Replace it if the link trains low again."

      - alert: RdmaFabricErrorsRising
        expr: >
          max without (counter) (
            (rdma:fabric_causes{check="counter", counter!="", severity="critical"} unless rdma:fabric_host_events)
            or ignoring (counter, severity)
            (rdma:fabric_causes{check="counter", counter!=""} unless rdma:fabric_host_events))
        annotations:
          summary: >-
            {{ $labels.name }}/{{ $labels.port }}{{ with $labels.peer }} (to {{ . }}/{{ $labels.peer_port }}){{ end }}
            has rising errors:
            {{- range printf "rdma:fabric_causes{check='counter',counter!='',job=%q,instance=%q,guid=%q,port=%q}"
            $labels.job $labels.instance $labels.guid $labels.port | query | sortByLabel "counter" }}
            {{ .Labels.counter }}{{ end }}
          description: >-
            Run `rdmastat explain COUNTER` for what each means and what to do, and `rdmastat fabric check` to see
            whether it goes on.

      - alert: RdmaFabricSubnetManager
        expr: rdma:fabric_causes{check="subnet-manager"}
        for: 2m
        annotations:
          summary: "The fabric of {{ $labels.instance }} does not have exactly one master subnet manager that answers"
          description: "Run `rdmastat fabric sm` to see which managers there are, and read their logs."

      # Many fabrics never have a standby, so only its loss is news.
      - alert: RdmaFabricStandbyLost
        expr: >
          rdma_fabric_subnet_managers{state="standby"} == 0
          and max_over_time(rdma_fabric_subnet_managers{state="standby"}[1d]) > 0
          unless on (job, instance) rdma:fabric_causes{check="subnet-manager"}
        for: 20m
        labels: {severity: warning, check: standby}
        annotations:
          summary: "The fabric of {{ $labels.instance }} has lost its last standby subnet manager"
          description: "Restart the standby. Until then, a failure of the master leaves the fabric without a manager."

      - alert: RdmaFabricCheckFailed
        expr: >
          rdma:fabric_causes{check!~"link-width|link-speed|subnet-manager"}
          unless rdma:fabric_host_events
          unless rdma:fabric_causes{check="link-state", severity="critical"}
          unless rdma:fabric_causes{check="counter", counter!=""}
        for: 2m
        annotations:
          summary: >-
            {{ or $labels.name "The fabric" }}{{ with $labels.port }}/{{ . }}{{ end }}
            {{- with $labels.peer }} (to {{ . }}/{{ $labels.peer_port }}){{ end }} fails the check
            {{ $labels.check }}{{ with $labels.counter }} on {{ . }}{{ end }}
          description: "Run `rdmastat fabric check` on {{ $labels.instance }} for the details."

      - alert: RdmaFabricUnreadable
        expr: >
          rdma_fabric_scrape_success == 0
          unless on (job, instance) rdma:fabric_findings{check=~"unresponsive|local-port"}
        for: 5m
        labels: {severity: unknown, check: unreadable}
        annotations:
          summary: "{{ $labels.instance }} cannot read the whole fabric in time"
          description: >-
            Read the exporter's log. If the fabric is just large, raise --timeout and the scrape's time-out.
