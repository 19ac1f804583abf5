apiVersion: wedge/v1
kind: Scenario
name: explore/moments
summary: Each kind of call is held in one life, and each ends in another way. Run it with add-rwx, which edits each new volume.
requires: {driver: [attaches]}
nodes: [{zone: a, count: 2}]
steps:
  - when:
      request: {component: add-rwx, verb: update, resource: persistentvolumes}
      afterEffect: true
      do:
        - wait: {until: "volumes.exists(v, 'ReadWriteMany' in v.spec.accessModes)"}
        - restart: {component: add-rwx}
      during:
        - when:
            request: {service: provisioner, verb: create, resource: persistentvolumes}
            during: [deploy: {ledger: Deployment}]
            do: [assert: {name: not-yet-saved, that: size(volumes) == 0, for: 5s}]
            then: fail
  - wait: {until: settled}
  - when:
      request: {service: kubelet, notHosting: ledger, verb: patch, resource: pods/status}
      then: loseReply
      during:
        - when:
            disks: unstage
            during: [move: {}]
            do: [assert: {name: still-attached, that: "attachments.exists(a, a.status.attached)", for: 20s}]
            then: loseReply
  - wait: {until: settled}
  - when:
      disks: delete
      during:
        - delete: {kind: deployment, workload: ledger, wait: false}
        - delete: {kind: pvc, workload: ledger, wait: false}
      do: [restart: {service: provisioner}]
symptom: "!settled"
health: settled
grace: 10m
deadline: 6m # the provisioner's longest backoff is 5m
expect:
  - {outcome: unaffected}
