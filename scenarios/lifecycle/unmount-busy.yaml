apiVersion: wedge/v1
kind: Scenario
name: lifecycle/unmount-busy
summary: A process on a healthy node keeps a pod's mount busy. The pod is stopped, and later wanted on another node.
requires:
  driver: [attaches]
nodes: [{zone: a, count: 2}]
workload: {ledger: Deployment}
precondition: volumeInUse
steps:
  - obstructDisk: {claim: ledger, with: busy}
  - &close {taint: {hosting: ledger, add: "maintenance=true:NoSchedule"}}
  - &stop {scale: {replicas: 0}}
  - &pause {wait: {for: 50s}} # well past the pod's 30s termination grace
  - &start {scale: {replicas: 1}}
control:
  summary: Nothing holds the mount.
  steps: [*close, *stop, *pause, *start]
symptom: volumeNotUnmounted && pods.exists(p, p.status.phase == 'Pending')
grace: 45s # the control's disk is detached already, and has only to be attached
deadline: 1m # no timer ends this on a healthy node
expect:
  - {outcome: stuck, evidence: Multi-Attach error|Waiting for detach}
explain:
  mechanism: >-
    The kernel refuses to unmount a filesystem while a process has a file or its working directory there, as a
    backup agent, a virus scanner or a forgotten shell may. The kubelet keeps the pod and reports the volume as in
    use, so it is not detached. It sends no event about this.
  recognise: >-
    The old pod's containers have stopped, but it does not go away, and its node is Ready. The new pod has a
    Multi-Attach event. The old node's kubelet logs "UnmountVolume.TearDown failed", and that the mount is busy.
  safe:
    - Read the kubelet's log on the node. If the mount is busy, find the process with fuser -vm and stop it. The
      kubelet tries again within about two minutes.
    - Keep the node's own agents out of /var/lib/kubelet.
  unsafe:
    - Force-deleting the pod leaves the volume mounted and attached.
    - A lazy unmount, or a detach at the backend, takes the disk from under a process that may be writing to it.
  upstream: https://github.com/dell/csm/issues/146
