apiVersion: wedge/v1
kind: Component
name: my-remedy
manifests: [my-remedy.yaml]
images:
  - {name: registry.example.com/my-remedy, builtin: wedge-remedy}
fastClock: true
promises:
  - {scenario: mine/label-removed, outcome: recovered, within: 3m}
