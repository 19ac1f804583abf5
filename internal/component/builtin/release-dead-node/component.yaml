apiVersion: wedge/v1
kind: Component
name: release-dead-node
summary: Marks a node out of service once the provider says that its machine is off, so that its volumes can move.
parameters: {delay: 0s}
namespace: wedge-release-dead-node
manifests: [manifests.yaml]
images:
  - {name: wedge-remedy, builtin: wedge-remedy, args: ["--delay=${delay}"]}
clusterWide: true
