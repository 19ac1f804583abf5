apiVersion: wedge/v1
kind: Component
name: patient
parameters: {age: 0s, poll: 0s}
program:
  command: [./remedy, "--kubeconfig=${KUBECONFIG}", "--age=${age}", "--poll=${poll}"]
ready: {log: started}
