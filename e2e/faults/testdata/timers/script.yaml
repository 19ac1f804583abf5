apiVersion: wedge/v1
kind: Scenario
name: clock/script
summary: A shell script, which cannot join the clock, exits after 20 s.
workload: {ledger: Deployment}
steps:
  - deploy:
      name: script
      manifests: |
        apiVersion: v1
        kind: Pod
        metadata: {name: script}
        spec:
          restartPolicy: Never
          containers:
            - name: script
              image: wedge-agent
              command: [/bin/sh, -c, "/bin/sleep 20; exit 0"]
              volumeMounts: [{name: bin, mountPath: /bin}, {name: lib, mountPath: /lib}, {name: lib64, mountPath: /lib64}]
          volumes:
            - {name: bin, hostPath: {path: /bin}}
            - {name: lib, hostPath: {path: /lib}}
            - {name: lib64, hostPath: {path: /lib64}}
symptom: pods.exists(p, p.metadata.name == 'script' && p.status.phase != 'Succeeded')
health: pods.exists(p, p.metadata.name == 'script' && p.status.phase == 'Succeeded')
grace: 5s
settle: 2m
deadline: 4m
expect: [{outcome: recovered, after: 20s, within: 35s}]
