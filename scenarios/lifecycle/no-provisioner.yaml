apiVersion: wedge/v1
kind: Scenario
name: lifecycle/no-provisioner
summary: A claim's class names a provisioner that is not running.
requires:
  driver: [injectable]
workload: {name: canary, ledger: Pod, claims: []}
steps:
  - stop: {service: provisioner}
  - &subject {deploy: {ledger: Deployment}}
control:
  summary: The provisioner runs.
  steps: [*subject]
symptom: >-
  claims.exists(c, c.status.phase == 'Pending' &&
  'volume.beta.kubernetes.io/storage-provisioner' in c.metadata.?annotations.orValue({}))
grace: 1m # a cloud disk can take a minute to be made
deadline: 1m40s # the grace + two looks at unbound claims, 15s apart; no timer ends this
expect:
  - {outcome: stuck}
explain:
  mechanism: >-
    Kubernetes writes the provisioner's name on the claim, and waits for that program to notice. Nothing checks
    that it exists. From 1.23 this also strikes in-tree EBS classes such as gp2, whose claims go to a CSI driver
    that may never have been installed.
  recognise: >-
    The claim is Pending, and has no warning. A Normal event, ExternalProvisioning, repeats, and no Provisioning
    event follows it.
  safe:
    - Install or mend the driver that the event names. It finds the waiting claims by itself.
    - Alert on claims that stay Pending, since no warning is sent about them.
  unsafe:
    - Making the claim or the pod again only starts the same wait.
  upstream: https://github.com/aws/containers-roadmap/issues/1935
