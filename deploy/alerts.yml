# Prometheus alert rules. They expect every proxy to be scraped like this:
#
#   - job_name: kidoku
#     authorization: { credentials_file: /etc/prometheus/kidoku-app-key }
#     static_configs:
#       - { targets: ["tokyo-proxy0:7700"], labels: { datacenter: tokyo } }
#       - { targets: ["osaka-proxy0:7701"], labels: { datacenter: osaka } }
#
# Each proxy reports on its whole datacenter, so the rules about nodes, shards and the link merge
# them by `datacenter`. Check changes with `promtool test rules alerts.test.yml`.
groups:
  - name: kidoku
    rules:
      - alert: KidokuProxyDown
        expr: up{job="kidoku"} == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} does not answer, or refuses the scraper's key."
      - alert: KidokuShardNotServing
        expr: max by (datacenter, shard) (kidoku_shard_serving) == 0
        for: 30s
        labels: { severity: critical }
        annotations:
          summary: "Shard {{ $labels.shard }} in {{ $labels.datacenter }} has no leader that serves. See `kidoku status`."
      - alert: KidokuNodeDown
        expr: max by (datacenter, node) (kidoku_node_up) == 0
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.node }} does not answer. Losing another node may stop its shards."
      - alert: KidokuReplicasUnwell
        expr: sum by (datacenter) (min by (datacenter, shard) (kidoku_shard_replicas_unwell)) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "{{ $value }} replicas in {{ $labels.datacenter }} are down or still catching up."
      - alert: KidokuLinkDown
        expr: max by (datacenter) (kidoku_link_up) == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.datacenter }} has lost the other datacenter. Only the cart home takes cart writes."
      - alert: KidokuLinkLagging
        expr: max by (datacenter) (kidoku_link_lag_seconds) > 10
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: "Writes of the last {{ $value | humanizeDuration }} exist only in {{ $labels.datacenter }}."
      - alert: KidokuClockSkewed
        expr: max by (datacenter, process) (abs(kidoku_clock_ahead_seconds)) > 0
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: "Seen from {{ $labels.datacenter }}, the clock of {{ $labels.process }} is off by {{ $value | humanizeDuration }}."
      - alert: KidokuTimeUnsettled
        expr: min by (datacenter) (kidoku_clock_settled) == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.datacenter }} trusts no clock, and deletes nothing by age. See `kidoku status`."
      - alert: KidokuCallsFailing
        expr: |-
          sum without (class) (rate(kidoku_replies_total{class="5xx"}[5m]))
            / sum without (class) (rate(kidoku_replies_total[5m])) > 0.01
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} fails {{ $value | humanizePercentage }} of its calls."
      - alert: KidokuChatsSlow
        expr: |-
          histogram_quantile(0.99, sum without (method, route) (
            rate(kidoku_request_seconds_bucket{route=~"/v1/chats.*"}[5m]))) > 0.25
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "The p99 of chat calls on {{ $labels.instance }} is {{ $value | humanizeDuration }}."
      - alert: KidokuDiskSlow
        expr: |-
          max by (datacenter, node) (
            rate(kidoku_node_fsync_seconds_total[5m]) / rate(kidoku_node_fsyncs_total[5m])) > 0.05
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "A sync of the WAL on {{ $labels.node }} takes {{ $value | humanizeDuration }}."
      - alert: KidokuWritesBackingUp
        expr: max by (datacenter, node) (kidoku_node_queued_writes) > 1000
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: "{{ $value }} calls are waiting for the shards on {{ $labels.node }}."
      # 8 GiB is the default `wal.keep`; put yours here.
      - alert: KidokuWalNearlyFull
        expr: max by (datacenter, node) (kidoku_node_wal_bytes) > 0.75 * 8 * 2^30
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "The WAL on {{ $labels.node }} nears `wal.keep`, past which an absent peer is reseeded."
      - alert: KidokuNormalLaneBacklog
        expr: max by (datacenter) (kidoku_cart_queued{lane="normal"}) > 1000
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $value }} ordinary cart requests are waiting in {{ $labels.datacenter }}. Check the workers and the backend."
