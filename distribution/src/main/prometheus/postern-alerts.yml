# Alert rules for Prometheus. List this file under rule_files, scrape each queue manager or replica
# in a job named "postern", and adjust the thresholds. docs/troubleshooting.md has the remedies.
groups:
  - name: postern
    rules:
      - alert: PosternDown
        expr: up{job="postern"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer."

      - alert: PosternBranchInDoubt
        expr: postern_xa_oldest_age_seconds > 120
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.application }} has left an XA branch prepared on {{ $labels.qmgr }}. Run DISPLAY XA(*)."

      - alert: PosternHeuristicOutcome
        expr: postern_xa_heuristic > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "An XA branch on {{ $labels.qmgr }} was completed by hand, and is not yet forgotten."

      - alert: PosternDeadLetters
        expr: postern_dead_letters > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.qmgr }} has {{ $value }} dead letters."

      - alert: PosternQueueNearlyFull
        expr: postern_queue_depth > 0.8 * postern_queue_max_depth
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.queue }} on {{ $labels.qmgr }} is past 80% of its MAXDEPTH."

      - alert: PosternMessagesWaiting
        expr: postern_queue_oldest_age_seconds{queue!~"SYSTEM\\..*"} > 600
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "A message has waited over ten minutes on {{ $labels.queue }} of {{ $labels.qmgr }}."

      - alert: PosternConsumerStuck
        expr: postern_queue_held > 0 and increase(postern_queue_gets_total[5m]) == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Consumers hold messages of {{ $labels.queue }} on {{ $labels.qmgr }}, and settle none."

      - alert: PosternBackouts
        expr: increase(postern_queue_backouts_total[5m]) > 5
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "Messages of {{ $labels.queue }} on {{ $labels.qmgr }} keep being backed out."

      - alert: PosternSubscriptionBacklog
        expr: postern_subscription_depth > 100000
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Subscription {{ $labels.subscription }} on {{ $labels.qmgr }} keeps {{ $value }} messages."

      - alert: PosternSubscriptionBlocked
        expr: postern_subscription_blocked > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.queue }} takes nothing from SUB({{ $labels.subscription }}) on {{ $labels.qmgr }}, so publications are refused."

      - alert: PosternDuplicateIdsNearlyFull
        expr: postern_duplicates_memory_bytes > 0.8 * postern_duplicates_memory_max_bytes
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "Duplicate ids have nearly filled their memory on {{ $labels.qmgr }}. Lower DUPMAX or DUPWIN, or enlarge the heap."

      - alert: PosternChannelDown
        expr: sum without (state) (postern_channel_state{state=~"retrying|paused|stopped"}) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Channel {{ $labels.channel }} on {{ $labels.qmgr }} moves nothing. Run DISPLAY CHSTATUS(*)."

      - alert: PosternTriggerStalled
        expr: >-
          sum without (state) (postern_trigger_state{state=~"starting|backing_off|no_monitor|unusable"}) > 0
          and postern_queue_oldest_age_seconds > 60
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "No program serves {{ $labels.queue }} on {{ $labels.qmgr }}. Run DISPLAY TRIGSTATUS(*)."

      - alert: PosternDiskNearlyFull
        expr: disk_free_bytes{job="postern"} < 0.1 * disk_total_bytes
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "The disk of {{ $labels.qmgr }} at {{ $labels.instance }} has under 10% free."

      - alert: PosternSlowDisk
        expr: rate(postern_journal_sync_seconds_sum[5m]) > 0.1 * rate(postern_journal_sync_seconds_count[5m])
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The syncs of {{ $labels.qmgr }} take over 100 ms."

      - alert: PosternCertificateExpiring
        expr: postern_certificate_expiry_timestamp_seconds - time() < 14 * 86400
        labels: {severity: warning}
        annotations:
          summary: "The certificate {{ $labels.subject }} of {{ $labels.qmgr }} expires within 14 days."

      - alert: PosternNoLeader
        expr: max by (qmgr) (postern_group_state{state="leader"}) == 0
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: "No replica of {{ $labels.qmgr }} leads, so it serves no client."

      - alert: PosternReplicaMissing
        expr: min by (qmgr, replica) (postern_replica_reachable * postern_replica_votes) == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Replica {{ $labels.replica }} of {{ $labels.qmgr }} is unreachable or has no vote."
