apiVersion: wedge/v1
kind: Component
name: scrub-disks
summary: Finds what holds a released local disk in other mount namespaces, and frees, wipes and republishes it.
parameters: {delay: 0s}
namespace: wedge-scrub-disks
manifests: [manifests.yaml]
images:
  - {name: wedge-remedy, builtin: wedge-remedy, args: ["--delay=${delay}"]}
