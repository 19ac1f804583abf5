<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="5" disabled="0" errors="1" failures="1" time="1058.5">
  <testsuite name="wedge" package="wedge" tests="5" disabled="0" skipped="0" errors="1" failures="1" time="1058.5" timestamp="2026-12-25T05:06:32">
    <properties></properties>
    <testcase name="labels/pinned-mismatch on 1.34.3, seed 1" classname="labels" status="stuck" time="26.2">
      <system-out>NodeAffinity: Pod was rejected: Predicate NodeAffinity failed: node(s) didn&#39;t match Pod&#39;s node affinity/selector&#xA;Predicate NodeAffinity failed: node(s) didn&#39;t match Pod&#39;s node affinity/selector</system-out>
    </testcase>
    <testcase name="local-disk/claim-terminating on 1.34.3 with strip-claim-finalizers, seed 1" classname="local-disk" status="harmed" time="247">
      <failure message="the disk of claim data was wiped or deleted while its 1 acknowledged writes were still owed" type="harmed">wedge run local-disk/claim-terminating --provider local --k8s 1.34.3 --seed 1 --with strip-claim-finalizers</failure>
      <system-out>finalizers: [kubernetes.io/pvc-protection]&#xA;pod ledger, phase: Succeeded, claimName: data</system-out>
    </testcase>
    <testcase name="local-disk/leaked-mount on 1.34.3 with scrub-disks, seed 1" classname="local-disk" status="unaffected" time="64.3"></testcase>
    <testcase name="local-disk/nested-mount on 1.34.3 with scrub-disks, seed 1" classname="local-disk" status="inconclusive" time="245.2">
      <error message="interrupted: the run was stopped" type="interrupted">wedge run local-disk/nested-mount --provider local --k8s 1.34.3 --seed 1 --with scrub-disks</error>
    </testcase>
    <testcase name="node-loss/node-deleted on 1.34.3, seed 1" classname="node-loss" status="recovered" time="134.8">
      <system-out>Multi-Attach error for volume &#34;pvc-a6a7ef15-e92d-4cee-873c-69318d7eff5e&#34; Volume is already exclusively attached to one node and can&#39;t be attached to another</system-out>
    </testcase>
  </testsuite>
</testsuites>
