apiVersion: wedge/v1
kind: Scenario
name: upstream/empty-vol-data
summary: The kubelet's note about a pod's volume, vol_data.json, is left empty, as a full disk can leave it. The pod is deleted.
requires: {driver: [attaches]}
workload: {ledger: StatefulSet}
precondition: volumeInUse
steps:
  - exec:
      hosting: ledger
      command: [truncate, --no-create, --size=0, "${{ claim.ledger-ledger-0.publishPath }}/../vol_data.json"]
  - &restart {delete: {kind: pod, workload: ledger, wait: false}}
control:
  summary: The file is only read.
  steps:
    - exec:
        hosting: ledger
        command: [cat, "${{ claim.ledger-ledger-0.publishPath }}/../vol_data.json"]
        output: ${{ claim.ledger-ledger-0.handle }}
    - *restart
symptom: pods.exists(p, has(p.metadata.deletionTimestamp) && mounts.exists(m, m.podUID == p.metadata.uid))
deadline: 1m # no timer ends this on a healthy node
expect:
  - {outcome: stuck}
explain:
  mechanism: >-
    To unmount a CSI volume, the kubelet reads the driver's name and the volume's handle from vol_data.json, beside
    the mount. It does not write that file atomically, and has no other source for them. With the file empty, every
    try fails before the driver is called, and the pod cannot go while its volume is mounted.
  recognise: >-
    The pod stays Terminating on a healthy node, and its containers have stopped. The kubelet logs "unmounter failed
    to load volume data file", and that it cannot parse the file.
  safe:
    - Write the file again, from that of another pod of the same driver, with this volume's name and handle.
    - Keep free space on the filesystem that holds /var/lib/kubelet.
  unsafe:
    - Force-deleting the pod leaves the volume mounted, and its folder on the node.
    - Removing the pod's folder while the volume is mounted in it deletes the data.
  upstream: https://github.com/kubernetes/kubernetes/issues/108217
