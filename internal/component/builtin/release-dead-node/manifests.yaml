apiVersion: v1
kind: Namespace
metadata:
  name: wedge-release-dead-node
  labels:
    wedge.dev/remedy: release-dead-node
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: release-dead-node, namespace: wedge-release-dead-node}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: wedge-release-dead-node}
rules:
  - apiGroups: [""]
    resources: [nodes]
    verbs: [get, list, watch, update]
  - apiGroups: [""]
    resources: [nodes/status]
    verbs: [update]
  - apiGroups: [""]
    resources: [pods]
    verbs: [list, watch, delete]
  - apiGroups: [storage.k8s.io]
    resources: [volumeattachments]
    verbs: [list, watch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: wedge-release-dead-node}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: wedge-release-dead-node}
subjects:
  - {kind: ServiceAccount, name: release-dead-node, namespace: wedge-release-dead-node}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: release-dead-node, namespace: wedge-release-dead-node}
spec:
  strategy: {type: Recreate}
  selector:
    matchLabels: {app: release-dead-node}
  template:
    metadata:
      labels: {app: release-dead-node}
    spec:
      serviceAccountName: release-dead-node
      containers:
        - name: remedy
          image: wedge-remedy
          imagePullPolicy: IfNotPresent
          args: [release-dead-node, "--health=:8080"]
          securityContext:
            runAsUser: 65532
            runAsNonRoot: true
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          readinessProbe:
            httpGet: {path: /readyz, port: 8080}
            periodSeconds: 5
            timeoutSeconds: 5
