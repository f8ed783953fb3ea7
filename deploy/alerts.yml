# The default rules of `rdmastat check`, for Prometheus. The label `check` is the field of that name in
# rdmastat-check(8), which gives each rule's reason. An event keeps its alert firing for ten minutes.
groups:
  - name: rdmastat
    rules:
      - alert: RdmaLinkDown
        expr: rdma_port_state < 4 and max_over_time(rdma_port_state[10m]) >= 4
        labels: {severity: critical, check: link-down}
        annotations:
          summary: "{{ $labels.device }}/{{ $labels.port }} is no longer active"

      - alert: RdmaDeviceVanished
        expr: >
          max_over_time(rdma_port_state[10m]) > 1 unless rdma_port_scrape_success
          and ignoring (device, port) rdma_scrape_success == 1
        labels: {severity: critical, check: vanished}
        annotations:
          summary: "{{ $labels.device }}/{{ $labels.port }} has gone"

      - alert: RdmaUnusedDeviceVanished
        expr: >
          max_over_time(rdma_port_state[10m]) == 1 unless rdma_port_scrape_success
          and ignoring (device, port) rdma_scrape_success == 1
        labels: {severity: warning, check: vanished}
        annotations:
          summary: "{{ $labels.device }}/{{ $labels.port }}, which was down, has gone"

      # The series has the severity as a label already.
      - alert: RdmaErrorsRising
        expr: >
          increase(rdma_port_errors_total[10m]) > 0
          unless ignoring (severity) (max_over_time(rdma_port_state[10m]) == 1 unless increase(rdma_link_downed_total[10m]) > 0)
        labels: {check: increase}
        annotations:
          summary: "Error counters of {{ $labels.device }}/{{ $labels.port }} are rising"

      - alert: RdmaCounterSaturated
        expr: >
          rdma_counter_saturated{counter!~".*_(data|packets)"}
          unless ignoring (counter) rdma_port_state == 1
        labels: {severity: warning, check: saturated}
        annotations:
          summary: "{{ $labels.counter }} of {{ $labels.device }}/{{ $labels.port }} has stopped at its maximum"

      - alert: RdmaCountersReset
        expr: increase(rdma_port_error_resets_total[10m]) > 0
        labels: {severity: warning, check: reset}
        annotations:
          summary: "Error counters of {{ $labels.device }}/{{ $labels.port }} were cleared, which may hide errors"

      - alert: RdmaPortNotConfigured
        expr: rdma_port_state > 1 < 4
        for: 2m
        labels: {severity: warning, check: link-state}
        annotations:
          summary: "{{ $labels.device }}/{{ $labels.port }} is stuck in INIT or ARMED"

      - record: rdma:active_port_rate_bytes_per_second
        expr: >
          rdma_port_rate_bytes_per_second * on (job, instance, device, port) group_left (hca_type, board_id, link_layer)
          (rdma_port_info{state=~"ACTIVE.*"} unless rdma_port_info{hca_type="", board_id=""})

      - alert: RdmaPortSlow
        expr: >
          rdma:active_port_rate_bytes_per_second < ignoring (device, port) group_left
          max without (device, port) (rdma:active_port_rate_bytes_per_second)
        for: 2m
        labels: {severity: warning, check: slow-port}
        annotations:
          summary: "{{ $labels.device }}/{{ $labels.port }} is slower than another port of the same model"

      - alert: RdmaUnreadable
        expr: >
          rdma_scrape_success == 0 or rdma_port_scrape_success == 0
          or (rdma_port_counters_hidden or rdma_port_unreadable_counters) unless rdma_port_state == 1
        for: 2m
        labels: {severity: unknown, check: unreadable}
        annotations:
          summary: "RDMA counters cannot be read"

      - alert: RdmaNoPorts
        expr: rdma_ports == 0
        for: 2m
        labels: {severity: unknown, check: no-ports}
        annotations:
          summary: "There are no RDMA ports"

      - alert: RdmaExporterDown
        expr: up == 0 and last_over_time(rdma_scrape_success[1d])
        for: 2m
        labels: {severity: unknown, check: error}
        annotations:
          summary: "rdmastat-exporter does not answer"
