rule_files: [alerts.yml]
tests:
  - name: a drill pages nobody, and a lasting cut pages once for all proxies
    interval: 1m
    input_series:
      - { series: 'kidoku_link_up{datacenter="tokyo",instance="a"}', values: 1 0 1 0 0 0 }
      - { series: 'kidoku_link_up{datacenter="tokyo",instance="b"}', values: 1 0 1 0 0 0 }
    alert_rule_test:
      - { eval_time: 2m, alertname: KidokuLinkDown }
      - eval_time: 5m
        alertname: KidokuLinkDown
        exp_alerts:
          - exp_labels: { datacenter: tokyo, severity: critical }
            exp_annotations:
              summary: tokyo has lost the other datacenter. Only the cart home takes cart writes.
              runbook: docs/monitoring.md#kidokulinkdown
  - name: failures are a share of all replies
    interval: 1m
    input_series:
      - { series: 'kidoku_replies_total{class="2xx",instance="a"}', values: 0+900x15 }
      - { series: 'kidoku_replies_total{class="5xx",instance="a"}', values: 0+100x15 }
    alert_rule_test:
      - eval_time: 15m
        alertname: KidokuCallsFailing
        exp_alerts:
          - exp_labels: { instance: a, severity: critical }
            exp_annotations:
              summary: a fails 10% of its calls.
              runbook: docs/monitoring.md#kidokucallsfailing
  - name: a clock that is off for a moment warns nobody, and one that stays behind warns once
    interval: 30s
    input_series:
      - { series: 'kidoku_clock_ahead_seconds{datacenter="tokyo",instance="a",process="osaka-node0"}', values: 3456000 stale }
      - { series: 'kidoku_clock_ahead_seconds{datacenter="tokyo",instance="a",process="tokyo-node1"}', values: -3600x6 }
      - { series: 'kidoku_clock_ahead_seconds{datacenter="tokyo",instance="b",process="tokyo-node1"}', values: -3600x6 }
    alert_rule_test:
      - { eval_time: 30s, alertname: KidokuClockSkewed }
      - eval_time: 3m
        alertname: KidokuClockSkewed
        exp_alerts:
          - exp_labels: { datacenter: tokyo, process: tokyo-node1, severity: warning }
            exp_annotations:
              summary: Seen from tokyo, the clock of tokyo-node1 is off by 1h 0m 0s.
              runbook: docs/monitoring.md#kidokuclockskewed
  - name: a time that is unsettled after a start warns nobody, and one that any proxy goes on doubting does
    interval: 1m
    input_series:
      - { series: 'kidoku_clock_settled{datacenter="osaka",instance="c"}', values: 0 0 1x8 }
      - { series: 'kidoku_clock_settled{datacenter="tokyo",instance="a"}', values: 1x10 }
      - { series: 'kidoku_clock_settled{datacenter="tokyo",instance="b"}', values: 1 1 0x8 }
    alert_rule_test:
      - { eval_time: 6m, alertname: KidokuTimeUnsettled }
      - eval_time: 8m
        alertname: KidokuTimeUnsettled
        exp_alerts:
          - exp_labels: { datacenter: tokyo, severity: warning }
            exp_annotations:
              summary: tokyo trusts no clock, and deletes nothing by age. See `kidoku status`.
              runbook: docs/monitoring.md#kidokutimeunsettled
  - name: a failover pages nobody, nor does one proxy that is cut off, but carts that stay down do
    interval: 1m
    input_series:
      - { series: 'kidoku_carts_served{datacenter="osaka",instance="c"}', values: 1 0 1 1 0 0 }
      - { series: 'kidoku_carts_served{datacenter="tokyo",instance="a"}', values: 0x5 }
      - { series: 'kidoku_carts_served{datacenter="tokyo",instance="b"}', values: 1x5 }
    alert_rule_test:
      - { eval_time: 1m, alertname: KidokuCartsNotServed }
      - { eval_time: 3m, alertname: KidokuCartsNotServed }
      - eval_time: 5m
        alertname: KidokuCartsNotServed
        exp_alerts:
          - exp_labels: { datacenter: osaka, severity: critical }
            exp_annotations:
              summary: Cart writes sent to osaka cannot be decided.
              runbook: docs/monitoring.md#kidokucartsnotserved
  - name: only the home pages for a standby that stays out of sync
    interval: 1m
    input_series:
      - { series: 'kidoku_carts_in_sync{datacenter="tokyo"}', values: 1 0 1 0 0 }
      - { series: 'kidoku_carts_in_sync{datacenter="osaka"}', values: 1 0 1 0 0 }
      - { series: 'kidoku_carts_deciding{datacenter="tokyo"}', values: 1x4 }
      - { series: 'kidoku_carts_deciding{datacenter="osaka"}', values: 0x4 }
    alert_rule_test:
      - { eval_time: 2m, alertname: KidokuStandbyOutOfSync }
      - eval_time: 4m
        alertname: KidokuStandbyOutOfSync
        exp_alerts:
          - exp_labels: { datacenter: tokyo, severity: critical }
            exp_annotations:
              summary: tokyo decides carts alone. If it is lost now, so are sales.
              runbook: docs/monitoring.md#kidokustandbyoutofsync
  - name: a witness may restart, but not stay away
    interval: 1m
    input_series:
      - { series: 'kidoku_witness_up{datacenter="tokyo"}', values: 1 0 1 0 0 0 }
      - { series: 'kidoku_witness_up{datacenter="osaka"}', values: 1 0 1 1 1 1 }
    alert_rule_test:
      - { eval_time: 2m, alertname: KidokuWitnessDown }
      - eval_time: 5m
        alertname: KidokuWitnessDown
        exp_alerts:
          - exp_labels: { datacenter: tokyo, severity: warning }
            exp_annotations:
              summary: tokyo cannot reach the witness. One more loss may stop carts.
              runbook: docs/monitoring.md#kidokuwitnessdown
  - name: two proxies of one home are one home, and a forced failover across a cut link makes two
    interval: 1m
    input_series:
      - { series: 'kidoku_carts_deciding{datacenter="tokyo",instance="a"}', values: 1x4 }
      - { series: 'kidoku_carts_deciding{datacenter="tokyo",instance="b"}', values: 1x4 }
      - { series: 'kidoku_carts_deciding{datacenter="osaka",instance="c"}', values: 0 0 0 1 1 }
    alert_rule_test:
      - { eval_time: 2m, alertname: KidokuTwoCartHomes }
      - eval_time: 4m
        alertname: KidokuTwoCartHomes
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: Both datacenters decide carts, and can sell the same units.
              runbook: docs/monitoring.md#kidokutwocarthomes
  - name: a failover that stays half done warns
    interval: 1m
    input_series:
      - { series: 'kidoku_cart_homes{datacenter="tokyo"}', values: 1 2 1 2x6 }
    alert_rule_test:
      - { eval_time: 6m, alertname: KidokuCartHomeSplit }
      - eval_time: 8m
        alertname: KidokuCartHomeSplit
        exp_alerts:
          - exp_labels: { datacenter: tokyo, severity: warning }
            exp_annotations:
              summary: The shards in tokyo disagree on the cart home.
              runbook: docs/monitoring.md#kidokucarthomesplit
  - name: what waits for an admin warns once for both datacenters, unless a late worker settles it
    interval: 1m
    input_series:
      - { series: 'kidoku_cart_in_doubt{datacenter="tokyo"}', values: 1 1 0 3x6 }
      - { series: 'kidoku_cart_in_doubt{datacenter="osaka"}', values: 1 1 0 3x6 }
      - { series: 'kidoku_conflicts{datacenter="tokyo"}', values: 0 0 2x7 }
      - { series: 'kidoku_conflicts{datacenter="osaka"}', values: 0 0 2x7 }
    alert_rule_test:
      - { eval_time: 6m, alertname: KidokuRequestsInDoubt }
      - eval_time: 8m
        alertname: KidokuRequestsInDoubt
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: 3 cart requests are in doubt, and wait for an admin.
              runbook: docs/monitoring.md#kidokurequestsindoubt
      - { eval_time: 1m, alertname: KidokuConflicts }
      - eval_time: 3m
        alertname: KidokuConflicts
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: 2 conflicts wait for an admin.
              runbook: docs/monitoring.md#kidokuconflicts
  - name: a silent proxy and a silent node are told apart
    interval: 1m
    input_series:
      - { series: 'up{job="kidoku",instance="a"}', values: 1 0 0 0 }
      - { series: 'up{job="kidoku-nodes",instance="n"}', values: 1 0 0 0 }
      - { series: 'up{job="other",instance="x"}', values: 0x3 }
    alert_rule_test:
      - { eval_time: 1m, alertname: KidokuProxyDown }
      - eval_time: 3m
        alertname: KidokuProxyDown
        exp_alerts:
          - exp_labels: { job: kidoku, instance: a, severity: critical }
            exp_annotations:
              summary: a does not answer, or refuses the scraper's key.
              runbook: docs/monitoring.md#kidokuproxydown
      - { eval_time: 2m, alertname: KidokuNodeSilent }
      - eval_time: 3m
        alertname: KidokuNodeSilent
        exp_alerts:
          - exp_labels: { job: kidoku-nodes, instance: n, severity: warning }
            exp_annotations:
              summary: n does not answer, or refuses the scraper's key.
              runbook: docs/monitoring.md#kidokunodesilent
  - name: a shard or a node is down only if it is for every proxy
    interval: 1m
    input_series:
      - { series: 'kidoku_shard_serving{datacenter="tokyo",shard="3",instance="a"}', values: 0x4 }
      - { series: 'kidoku_shard_serving{datacenter="tokyo",shard="3",instance="b"}', values: 1 1 1 0 0 }
      - { series: 'kidoku_node_up{datacenter="tokyo",node="tokyo-node0",instance="a"}', values: 0x4 }
      - { series: 'kidoku_node_up{datacenter="tokyo",node="tokyo-node0",instance="b"}', values: 1 1 1 0 0 }
    alert_rule_test:
      - { eval_time: 2m, alertname: KidokuShardNotServing }
      - eval_time: 4m
        alertname: KidokuShardNotServing
        exp_alerts:
          - exp_labels: { datacenter: tokyo, shard: "3", severity: critical }
            exp_annotations:
              summary: Shard 3 in tokyo has no leader that serves. See `kidoku status`.
              runbook: docs/monitoring.md#kidokushardnotserving
      - { eval_time: 2m, alertname: KidokuNodeDown }
      - eval_time: 4m
        alertname: KidokuNodeDown
        exp_alerts:
          - exp_labels: { datacenter: tokyo, node: tokyo-node0, severity: warning }
            exp_annotations:
              summary: tokyo-node0 does not answer. Losing another node may stop its shards.
              runbook: docs/monitoring.md#kidokunodedown
  - name: a rebuild gets a quarter of an hour
    interval: 1m
    input_series:
      - { series: 'kidoku_node_ready{datacenter="tokyo",node="tokyo-node0"}', values: 0x15 }
      - { series: 'kidoku_shard_replicas_unwell{datacenter="tokyo",shard="0",instance="a"}', values: 1x15 }
      - { series: 'kidoku_shard_replicas_unwell{datacenter="tokyo",shard="0",instance="b"}', values: 1x15 }
      - { series: 'kidoku_shard_replicas_unwell{datacenter="tokyo",shard="1",instance="a"}', values: 1x15 }
    alert_rule_test:
      - { eval_time: 14m, alertname: KidokuNodeNotReady }
      - eval_time: 15m
        alertname: KidokuNodeNotReady
        exp_alerts:
          - exp_labels: { datacenter: tokyo, node: tokyo-node0, severity: warning }
            exp_annotations:
              summary: tokyo-node0 runs, but does not carry its share of the shards.
              runbook: docs/monitoring.md#kidokunodenotready
      - { eval_time: 14m, alertname: KidokuReplicasUnwell }
      - eval_time: 15m
        alertname: KidokuReplicasUnwell
        exp_alerts:
          - exp_labels: { datacenter: tokyo, severity: warning }
            exp_annotations:
              summary: 2 replicas in tokyo are down or still catching up.
              runbook: docs/monitoring.md#kidokureplicasunwell
  - name: a shard that was made whole in time is not short of voters
    interval: 1m
    input_series:
      - { series: 'kidoku_shard_voters_missing{datacenter="tokyo",shard="0",instance="a"}', values: 2x30 }
      - { series: 'kidoku_shard_voters_missing{datacenter="tokyo",shard="0",instance="b"}', values: 2x30 }
      - { series: 'kidoku_shard_voters_missing{datacenter="tokyo",shard="1",instance="a"}', values: 1x30 }
      - { series: 'kidoku_shard_voters_missing{datacenter="osaka",shard="0",instance="c"}', values: 1x20 0x10 }
    alert_rule_test:
      - { eval_time: 29m, alertname: KidokuShardShortOfVoters }
      - eval_time: 30m
        alertname: KidokuShardShortOfVoters
        exp_alerts:
          - exp_labels: { datacenter: tokyo, severity: critical }
            exp_annotations:
              summary: 2 shards in tokyo have fewer voters than they should, and one more loss may stop them.
              runbook: docs/monitoring.md#kidokushardshortofvoters
  - name: a route that every node lacks is no fault of one
    interval: 1m
    input_series:
      - { series: 'kidoku_node_unreached{datacenter="tokyo",node="tokyo-node0",kind="peer_node"}', values: 3x5 }
      - { series: 'kidoku_node_unreached{datacenter="tokyo",node="tokyo-node1",kind="peer_node"}', values: 3x5 }
      - { series: 'kidoku_node_unreached{datacenter="tokyo",node="tokyo-node0",kind="proxy"}', values: 1x5 }
      - { series: 'kidoku_node_unreached{datacenter="tokyo",node="tokyo-node1",kind="proxy"}', values: 0x5 }
    alert_rule_test:
      - { eval_time: 4m, alertname: KidokuNodeLostRoutes }
      - eval_time: 5m
        alertname: KidokuNodeLostRoutes
        exp_alerts:
          - exp_labels: { datacenter: tokyo, node: tokyo-node0, kind: proxy, severity: warning }
            exp_annotations:
              summary: tokyo-node0 cannot reach a proxy that its neighbours can.
              runbook: docs/monitoring.md#kidokunodelostroutes
  - name: a link that stays behind warns
    interval: 1m
    input_series:
      - { series: 'kidoku_link_lag_seconds{datacenter="tokyo"}', values: 0 30 1 60 75 90 }
    alert_rule_test:
      - { eval_time: 3m, alertname: KidokuLinkLagging }
      - eval_time: 5m
        alertname: KidokuLinkLagging
        exp_alerts:
          - exp_labels: { datacenter: tokyo, severity: warning }
            exp_annotations:
              summary: Writes of the last 1m 30s exist only in tokyo.
              runbook: docs/monitoring.md#kidokulinklagging
  - name: a refused process and a refused reload warn if they are left so
    interval: 1m
    input_series:
      - { series: 'kidoku_refused_processes{datacenter="tokyo",reason="shape"}', values: 1x5 }
      - { series: 'kidoku_refused_processes{datacenter="tokyo",reason="protocol"}', values: 1 1 0x3 }
      - { series: 'kidoku_reload_failed{instance="a"}', values: 1 0 1 1 }
    alert_rule_test:
      - { eval_time: 4m, alertname: KidokuProcessRefused }
      - eval_time: 5m
        alertname: KidokuProcessRefused
        exp_alerts:
          - exp_labels: { datacenter: tokyo, reason: shape, severity: warning }
            exp_annotations:
              summary: tokyo refuses a process for its shape. See `kidoku status`.
              runbook: docs/monitoring.md#kidokuprocessrefused
      - { eval_time: 2m, alertname: KidokuReloadFailed }
      - eval_time: 3m
        alertname: KidokuReloadFailed
        exp_alerts:
          - exp_labels: { instance: a, severity: warning }
            exp_annotations:
              summary: a refused a reload, and keeps its old keys and certificates.
              runbook: docs/monitoring.md#kidokureloadfailed
  - name: only calls to chats count as slow chats
    interval: 1m
    input_series:
      - { series: 'kidoku_request_seconds_bucket{instance="a",route="/v1/chats/{chat}",le="0.5"}', values: 0x15 }
      - { series: 'kidoku_request_seconds_bucket{instance="a",route="/v1/chats/{chat}",le="1"}', values: 0+100x15 }
      - { series: 'kidoku_request_seconds_bucket{instance="a",route="/v1/chats/{chat}",le="+Inf"}', values: 0+100x15 }
      - { series: 'kidoku_request_seconds_bucket{instance="a",route="/healthz",le="0.5"}', values: 0+99999x15 }
      - { series: 'kidoku_request_seconds_bucket{instance="a",route="/healthz",le="1"}', values: 0+99999x15 }
      - { series: 'kidoku_request_seconds_bucket{instance="a",route="/healthz",le="+Inf"}', values: 0+99999x15 }
    alert_rule_test:
      - { eval_time: 9m, alertname: KidokuChatsSlow }
      - eval_time: 15m
        alertname: KidokuChatsSlow
        exp_alerts:
          - exp_labels: { instance: a, severity: warning }
            exp_annotations:
              summary: The p99 of chat calls on a is 995ms.
              runbook: docs/monitoring.md#kidokuchatsslow
  - name: a disk that hangs pages, and one that is slow warns
    interval: 1m
    input_series:
      - { series: 'kidoku_node_disk_hung{datacenter="tokyo",node="tokyo-node0"}', values: 0 1 0 1 1 }
      - { series: 'kidoku_node_fsyncs_total{datacenter="tokyo",node="tokyo-node0"}', values: 0+100x15 }
      - { series: 'kidoku_node_fsync_seconds_total{datacenter="tokyo",node="tokyo-node0"}', values: 0+25x15 }
      - { series: 'kidoku_node_queued_writes{datacenter="tokyo",node="tokyo-node0"}', values: 0 2000 2000 2000 }
    alert_rule_test:
      - { eval_time: 2m, alertname: KidokuDiskHung }
      - eval_time: 4m
        alertname: KidokuDiskHung
        exp_alerts:
          - exp_labels: { datacenter: tokyo, node: tokyo-node0, severity: critical }
            exp_annotations:
              summary: The disk of tokyo-node0 does not answer.
              runbook: docs/monitoring.md#kidokudiskhung
      - { eval_time: 9m, alertname: KidokuDiskSlow }
      - eval_time: 15m
        alertname: KidokuDiskSlow
        exp_alerts:
          - exp_labels: { datacenter: tokyo, node: tokyo-node0, severity: warning }
            exp_annotations:
              summary: A sync of the WAL on tokyo-node0 takes 250ms.
              runbook: docs/monitoring.md#kidokudiskslow
      - { eval_time: 2m, alertname: KidokuWritesBackingUp }
      - eval_time: 3m
        alertname: KidokuWritesBackingUp
        exp_alerts:
          - exp_labels: { datacenter: tokyo, node: tokyo-node0, severity: warning }
            exp_annotations:
              summary: 2000 calls are waiting for the shards on tokyo-node0.
              runbook: docs/monitoring.md#kidokuwritesbackingup
  - name: a WAL is measured against its own node's limit
    interval: 1m
    input_series:
      - { series: 'kidoku_node_wal_bytes{datacenter="tokyo",node="tokyo-node0"}', values: 80x5 }
      - { series: 'kidoku_node_wal_keep_bytes{datacenter="tokyo",node="tokyo-node0"}', values: 100x5 }
      - { series: 'kidoku_node_wal_bytes{datacenter="tokyo",node="tokyo-node1"}', values: 80x5 }
      - { series: 'kidoku_node_wal_keep_bytes{datacenter="tokyo",node="tokyo-node1"}', values: 200x5 }
    alert_rule_test:
      - { eval_time: 4m, alertname: KidokuWalNearlyFull }
      - eval_time: 5m
        alertname: KidokuWalNearlyFull
        exp_alerts:
          - exp_labels: { datacenter: tokyo, node: tokyo-node0, severity: warning }
            exp_annotations:
              summary: The WAL on tokyo-node0 nears `wal.keep`, past which an absent peer is reseeded.
              runbook: docs/monitoring.md#kidokuwalnearlyfull
  - name: a failing backend pages from the home, and only the normal lane should have no queue
    interval: 1m
    input_series:
      - { series: 'kidoku_backend_failing{instance="a"}', values: 0 1 1 1 }
      - { series: 'kidoku_backend_failing{instance="c"}', values: 1x3 }
      - { series: 'kidoku_carts_deciding{instance="a"}', values: 1x3 }
      - { series: 'kidoku_carts_deciding{instance="c"}', values: 0x3 }
      - { series: 'kidoku_cart_queued{datacenter="tokyo",lane="normal"}', values: 2000x5 }
      - { series: 'kidoku_cart_queued{datacenter="tokyo",lane="hot"}', values: 90000x5 }
    alert_rule_test:
      - { eval_time: 2m, alertname: KidokuBackendFailing }
      - eval_time: 3m
        alertname: KidokuBackendFailing
        exp_alerts:
          - exp_labels: { instance: a, severity: critical }
            exp_annotations:
              summary: The cart backend fails every call from a.
              runbook: docs/monitoring.md#kidokubackendfailing
      - { eval_time: 4m, alertname: KidokuNormalLaneBacklog }
      - eval_time: 5m
        alertname: KidokuNormalLaneBacklog
        exp_alerts:
          - exp_labels: { datacenter: tokyo, severity: warning }
            exp_annotations:
              summary: 2000 ordinary cart requests are waiting in tokyo. Check the workers and the backend.
              runbook: docs/monitoring.md#kidokunormallanebacklog
  - name: a follower that stops or lags warns, and one that keeps up or never ran does not
    interval: 1m
    input_series:
      - { series: 'kidoku_backup_following{datacenter="stopped"}', values: 1 0x6 }
      - { series: 'kidoku_backup_following{datacenter="slow"}', values: 1x7 }
      - { series: 'kidoku_backup_lag_seconds{datacenter="slow"}', values: 5 400x6 }
      - { series: 'kidoku_backup_following{datacenter="well"}', values: 1x7 }
      - { series: 'kidoku_backup_lag_seconds{datacenter="well"}', values: 5x7 }
      - { series: 'kidoku_backup_following{datacenter="never"}', values: 0x7 }
    alert_rule_test:
      - { eval_time: 5m, alertname: KidokuBackupBehind }
      - eval_time: 6m
        alertname: KidokuBackupBehind
        exp_alerts:
          - exp_labels: { datacenter: stopped, severity: warning }
            exp_annotations:
              summary: The backup's follower of stopped has stopped, or is over five minutes behind.
              runbook: docs/monitoring.md#kidokubackupbehind
          - exp_labels: { datacenter: slow, severity: warning }
            exp_annotations:
              summary: The backup's follower of slow has stopped, or is over five minutes behind.
              runbook: docs/monitoring.md#kidokubackupbehind
