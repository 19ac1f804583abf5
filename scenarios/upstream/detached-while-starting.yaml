apiVersion: wedge/v1
kind: Scenario
name: upstream/detached-while-starting
summary: A node is cut off from the API server just as it mounts a disk, before its pod has been reported running.
requires: {driver: [attaches, injectable]}
nodes: [{zone: a, count: 2}]
workload: {name: canary, ledger: Pod, claims: []}
steps:
  - when:
      disks: stage
      during: &deploy [deploy: {ledger: Deployment}]
      do: [cutOff: {hosting: ledger}]
control:
  summary: The mount is held up for a moment, and the node stays connected.
  steps:
    - when: {disks: stage, during: *deploy, do: [wait: {for: 2s}]}
symptom: volumeOnLostNode
deadline: 14m # unreachable 50s + toleration 5m + forced detach 6m + volume backoff 2m2s
expect:
  - {outcome: harmed, rule: safe-detach}
explain:
  mechanism: >-
    A pod that was running keeps its volume on a partitioned node, since only the kubelet can say that its containers
    have ended. This one was never reported running, so once it is evicted the attach controller takes it to have ended.
    Six minutes later it forces the detach, though the node is up and has the disk mounted.
  recognise: >-
    The old pod is Pending and Terminating on a node that is not Ready, and the controller manager logs "force detaching".
    The new pod then starts on another node, while the old one still has the volume's globalmount.
  safe:
    - Power off a node that stays unreachable, before the six minutes are over.
    - From 1.30, --disable-force-detach-on-timeout on the controller manager keeps the volume where it is.
  unsafe:
    - Taking the new pod's start as proof that the old node had let go of the disk.
  upstream: https://kubernetes.io/docs/concepts/cluster-administration/node-shutdown/#storage-force-detach-on-timeout
