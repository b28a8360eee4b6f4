# Prometheus alert rules. Each names its runbook in the manual. They expect to be fed like this:
#
#   - job_name: kidoku
#     authorization: { credentials_file: /etc/prometheus/kidoku-metrics-key }
#     static_configs:
#       - { targets: ["tokyo-proxy0:7700"], labels: { datacenter: tokyo } }
#       - { targets: ["osaka-proxy0:7701"], labels: { datacenter: osaka } }
#   - job_name: kidoku-nodes # optional, for nodes that have `http`
#     authorization: { credentials_file: /etc/prometheus/kidoku-metrics-key }
#     static_configs:
#       - { targets: ["tokyo-node0:7790"], labels: { datacenter: tokyo } }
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
          runbook: docs/monitoring.md#kidokuproxydown
      - alert: KidokuCartsNotServed
        expr: max by (datacenter) (kidoku_carts_served) == 0
        for: 30s
        labels: { severity: critical }
        annotations:
          summary: "Cart writes sent to {{ $labels.datacenter }} cannot be decided."
          runbook: docs/monitoring.md#kidokucartsnotserved
      - alert: KidokuStandbyOutOfSync
        expr: |-
          max by (datacenter) (kidoku_carts_in_sync) == 0
            and max by (datacenter) (kidoku_carts_deciding) == 1
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.datacenter }} decides carts alone. If it is lost now, so are sales."
          runbook: docs/monitoring.md#kidokustandbyoutofsync
      - alert: KidokuWitnessDown
        expr: max by (datacenter) (kidoku_witness_up) == 0
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.datacenter }} cannot reach the witness. One more loss may stop carts."
          runbook: docs/monitoring.md#kidokuwitnessdown
      - alert: KidokuTwoCartHomes
        expr: sum(max by (datacenter) (kidoku_carts_deciding)) > 1
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "Both datacenters decide carts, and can sell the same units."
          runbook: docs/monitoring.md#kidokutwocarthomes
      - alert: KidokuCartHomeSplit
        expr: min by (datacenter) (kidoku_cart_homes) > 1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "The shards in {{ $labels.datacenter }} disagree on the cart home."
          runbook: docs/monitoring.md#kidokucarthomesplit
      - alert: KidokuRequestsInDoubt
        expr: max(kidoku_cart_in_doubt) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $value }} cart requests are in doubt, and wait for an admin."
          runbook: docs/monitoring.md#kidokurequestsindoubt
      - alert: KidokuConflicts
        expr: max(kidoku_conflicts) > 0
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: "{{ $value }} conflicts wait for an admin."
          runbook: docs/monitoring.md#kidokuconflicts
      - alert: KidokuShardNotServing
        expr: max by (datacenter, shard) (kidoku_shard_serving) == 0
        for: 30s
        labels: { severity: critical }
        annotations:
          summary: "Shard {{ $labels.shard }} in {{ $labels.datacenter }} has no leader that serves. See `kidoku status`."
          runbook: docs/monitoring.md#kidokushardnotserving
      - alert: KidokuNodeDown
        expr: max by (datacenter, node) (kidoku_node_up) == 0
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.node }} does not answer. Losing another node may stop its shards."
          runbook: docs/monitoring.md#kidokunodedown
      - alert: KidokuNodeSilent
        expr: up{job="kidoku-nodes"} == 0
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} does not answer, or refuses the scraper's key."
          runbook: docs/monitoring.md#kidokunodesilent
      - alert: KidokuNodeNotReady
        expr: max by (datacenter, node) (kidoku_node_ready) == 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.node }} runs, but does not carry its share of the shards."
          runbook: docs/monitoring.md#kidokunodenotready
      - alert: KidokuNodeLostRoutes
        expr: |-
          max by (datacenter, node, kind) (kidoku_node_unreached)
            > on (datacenter, kind) group_left min by (datacenter, kind) (kidoku_node_unreached)
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.node }} cannot reach a {{ $labels.kind }} that its neighbours can."
          runbook: docs/monitoring.md#kidokunodelostroutes
      - alert: KidokuReplicasUnwell
        expr: sum by (datacenter) (min by (datacenter, shard) (kidoku_shard_replicas_unwell)) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "{{ $value }} replicas in {{ $labels.datacenter }} are down or still catching up."
          runbook: docs/monitoring.md#kidokureplicasunwell
      - alert: KidokuShardShortOfVoters
        expr: count by (datacenter) (min by (datacenter, shard) (kidoku_shard_voters_missing) > 0)
        for: 30m
        labels: { severity: critical }
        annotations:
          summary: "{{ $value }} shards in {{ $labels.datacenter }} have fewer voters than they should, and one more loss may stop them."
          runbook: docs/monitoring.md#kidokushardshortofvoters
      - alert: KidokuLinkDown
        expr: max by (datacenter) (kidoku_link_up) == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.datacenter }} has lost the other datacenter. Only the cart home takes cart writes."
          runbook: docs/monitoring.md#kidokulinkdown
      - alert: KidokuLinkLagging
        expr: max by (datacenter) (kidoku_link_lag_seconds) > 10
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: "Writes of the last {{ $value | humanizeDuration }} exist only in {{ $labels.datacenter }}."
          runbook: docs/monitoring.md#kidokulinklagging
      - alert: KidokuProcessRefused
        expr: max by (datacenter, reason) (kidoku_refused_processes) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.datacenter }} refuses a process for its {{ $labels.reason }}. See `kidoku status`."
          runbook: docs/monitoring.md#kidokuprocessrefused
      - alert: KidokuReloadFailed
        expr: kidoku_reload_failed == 1
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} refused a reload, and keeps its old keys and certificates."
          runbook: docs/monitoring.md#kidokureloadfailed
      - alert: KidokuClockSkewed
        expr: max by (datacenter, process) (abs(kidoku_clock_ahead_seconds)) > 0
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: "Seen from {{ $labels.datacenter }}, the clock of {{ $labels.process }} is off by {{ $value | humanizeDuration }}."
          runbook: docs/monitoring.md#kidokuclockskewed
      - alert: KidokuTimeUnsettled
        expr: min by (datacenter) (kidoku_clock_settled) == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.datacenter }} trusts no clock, and deletes nothing by age. See `kidoku status`."
          runbook: docs/monitoring.md#kidokutimeunsettled
      - alert: KidokuCallsFailing
        expr: |-
          sum without (class) (rate(kidoku_replies_total{class="5xx"}[5m]))
            / sum without (class) (rate(kidoku_replies_total[5m])) > 0.01
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} fails {{ $value | humanizePercentage }} of its calls."
          runbook: docs/monitoring.md#kidokucallsfailing
      - alert: KidokuChatsSlow
        expr: |-
          histogram_quantile(0.99, sum without (method, route) (
            rate(kidoku_request_seconds_bucket{route=~"/v1/chats.*"}[5m]))) > 0.25
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "The p99 of chat calls on {{ $labels.instance }} is {{ $value | humanizeDuration }}."
          runbook: docs/monitoring.md#kidokuchatsslow
      - alert: KidokuDiskHung
        expr: max by (datacenter, node) (kidoku_node_disk_hung) == 1
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "The disk of {{ $labels.node }} does not answer."
          runbook: docs/monitoring.md#kidokudiskhung
      - alert: KidokuDiskSlow
        expr: |-
          max by (datacenter, node) (
            rate(kidoku_node_fsync_seconds_total[5m]) / rate(kidoku_node_fsyncs_total[5m])) > 0.05
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "A sync of the WAL on {{ $labels.node }} takes {{ $value | humanizeDuration }}."
          runbook: docs/monitoring.md#kidokudiskslow
      - alert: KidokuWritesBackingUp
        expr: max by (datacenter, node) (kidoku_node_queued_writes) > 1000
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: "{{ $value }} calls are waiting for the shards on {{ $labels.node }}."
          runbook: docs/monitoring.md#kidokuwritesbackingup
      - alert: KidokuWalNearlyFull
        expr: max by (datacenter, node) (kidoku_node_wal_bytes / kidoku_node_wal_keep_bytes) > 0.75
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "The WAL on {{ $labels.node }} nears `wal.keep`, past which an absent peer is reseeded."
          runbook: docs/monitoring.md#kidokuwalnearlyfull
      # A standby's worker makes no calls, so it would never see the backend recover.
      - alert: KidokuBackendFailing
        expr: kidoku_backend_failing == 1 and on (instance) kidoku_carts_deciding == 1
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "The cart backend fails every call from {{ $labels.instance }}."
          runbook: docs/monitoring.md#kidokubackendfailing
      - alert: KidokuNormalLaneBacklog
        expr: max by (datacenter) (kidoku_cart_queued{lane="normal"}) > 1000
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $value }} ordinary cart requests are waiting in {{ $labels.datacenter }}. Check the workers and the backend."
          runbook: docs/monitoring.md#kidokunormallanebacklog
      # A restart makes the leaders forget a follower that has stopped, so the rule remembers for a day.
      - alert: KidokuBackupBehind
        expr: >
          max by (datacenter) (kidoku_backup_lag_seconds and kidoku_backup_following == 1) > 300
          or (max by (datacenter) (max_over_time(kidoku_backup_following[1d])) == 1
          unless max by (datacenter) (kidoku_backup_following) == 1)
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "The backup's follower of {{ $labels.datacenter }} has stopped, or is over five minutes behind."
          runbook: docs/monitoring.md#kidokubackupbehind
