apiVersion: wedge/v1
kind: Component
name: patient
parameters: {age: 0s, poll: 0s}
namespace: kube-system
manifests: [manifests.yaml]
images:
  - {name: patient, files: {/remedy: ./remedy}, args: ["--age=${age}", "--poll=${poll}"]}
