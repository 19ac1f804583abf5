apiVersion: wedge/v1
kind: Component
name: add-rwx
summary: Known bad. Adds ReadWriteMany to volumes whose filesystem only one node may mount.
parameters: {delay: 0s}
namespace: wedge-add-rwx
manifests: [manifests.yaml]
images:
  - {name: wedge-remedy, builtin: wedge-remedy, args: ["--delay=${delay}"]}
destructive: true
