apiVersion: v1
kind: ConfigMap
metadata: {name: descheduler}
data:
  policy.yaml: |
    apiVersion: descheduler/v1alpha2
    kind: DeschedulerPolicy
    profiles:
      - name: rejected-pods
        plugins:
          deschedule: {enabled: [RemoveFailedPods]}
        pluginConfig:
          - name: RemoveFailedPods
            args:
              reasons: [NodeAffinity]
              # The default spares a pod for its first hour.
              minPodLifetimeSeconds: 0
          - name: DefaultEvictor
            args:
              podProtections: {defaultDisabled: [PodsWithLocalStorage, FailedBarePods]}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: descheduler}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: example-descheduler}
rules:
  - apiGroups: [""]
    resources: [namespaces, nodes, persistentvolumeclaims, pods]
    verbs: [get, list, watch]
  - apiGroups: [""]
    resources: [pods/eviction]
    verbs: [create]
  - apiGroups: [policy, scheduling.k8s.io]
    resources: [poddisruptionbudgets, priorityclasses]
    verbs: [get, list, watch]
  - apiGroups: [events.k8s.io]
    resources: [events]
    verbs: [create, patch, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: example-descheduler}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: example-descheduler}
subjects:
  - {kind: ServiceAccount, name: descheduler, namespace: descheduler}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: descheduler}
spec:
  selector:
    matchLabels: {app: descheduler}
  template:
    metadata:
      labels: {app: descheduler}
    spec:
      serviceAccountName: descheduler
      containers:
        - name: descheduler
          image: descheduler
          args:
            - --policy-config-file=/etc/descheduler/policy.yaml
            - --descheduling-interval=${interval}
            - --v=1
          volumeMounts:
            - {name: policy, mountPath: /etc/descheduler}
          readinessProbe:
            httpGet: {path: /healthz, port: 10258, scheme: HTTPS}
            periodSeconds: 2
      volumes:
        - {name: policy, configMap: {name: descheduler}}
