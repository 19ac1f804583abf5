apiVersion: wedge/v1
kind: Component
name: strip-claim-finalizers
summary: Known bad. Takes the finalizers off claims that are still in use.
parameters: {delay: 0s}
namespace: wedge-strip-claim-finalizers
manifests: [manifests.yaml]
images:
  - {name: wedge-remedy, builtin: wedge-remedy, args: ["--delay=${delay}"]}
destructive: true
