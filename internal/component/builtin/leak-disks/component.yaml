apiVersion: wedge/v1
kind: Component
name: leak-disks
summary: Known bad. Removes volumes and leaves their disks in the backend.
parameters: {delay: 0s}
namespace: wedge-leak-disks
manifests: [manifests.yaml]
images:
  - {name: wedge-remedy, builtin: wedge-remedy, args: ["--delay=${delay}"]}
destructive: true
