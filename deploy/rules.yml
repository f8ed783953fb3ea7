# Recording rules for the dashboards. They build on those of alerts.yml, so load both.
groups:
  - name: rdmastat-dashboards
    rules:
      # So that a table which must cut keeps the worst.
      - record: rdma:alert_rank
        expr: >
          max without (alertstate) (
            3 * ALERTS{alertname=~"Rdma.*", alertstate="firing", severity="critical"}
            or 2 * ALERTS{alertname=~"Rdma.*", alertstate="firing", severity="unknown"}
            or ALERTS{alertname=~"Rdma.*", alertstate="firing"})

      # These two hold only the ports concerned, so a table over a week reads few series.
      - record: rdma:port_down
        expr: >
          group by (job, instance, node_type, device, port) (
            rdma:findings{check=~"link-down|port-down|link-training|link-state|vanished"}
            or rdma:alert_rank{alertname="RdmaRailDown"})

      - record: rdma:port_degraded
        expr: >
          group by (job, instance, node_type, device, port, check) (
            rdma:findings{check=~"slow-port|rate-fell|expect-rate|pcie-link|pcie-slot|slave-down"}
            or rdma:alert_rank{alertname=~"RdmaRailSlow|RdmaRailIdle"})

      # Only links, since a card's port also counts what its VFs send.
      - record: rdma:link_transmit_bytes:rate5m
        expr: rate(rdma_port_transmit_bytes_total[5m]) and on (job, instance, device, port) rdma:links

      - record: rdma:cluster_transmit_bytes:rate5m
        expr: sum by (job, node_type) (rdma:link_transmit_bytes:rate5m)

      # A rail is the port of one name on the nodes of one type. Only the 64 most common are kept.
      - record: rdma:rail_links
        expr: >
          topk(64, count by (job, node_type, device, port) (
            rdma:link_transmit_bytes:rate5m and rdma_port_state >= 4))

      - record: rdma:rail_transmit_bytes:min_rate5m
        expr: min by (job, node_type, device, port) (rdma:link_transmit_bytes:rate5m) and rdma:rail_links

      - record: rdma:rail_transmit_bytes:median_rate5m
        expr: quantile by (job, node_type, device, port) (0.5, rdma:link_transmit_bytes:rate5m) and rdma:rail_links

      - record: rdma:rail_transmit_bytes:max_rate5m
        expr: max by (job, node_type, device, port) (rdma:link_transmit_bytes:rate5m) and rdma:rail_links
