apiVersion: v1
kind: Namespace
metadata:
  name: wedge-unfenced-detach
  labels:
    wedge.dev/remedy: unfenced-detach
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: unfenced-detach, namespace: wedge-unfenced-detach}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: wedge-unfenced-detach}
rules:
  - apiGroups: [""]
    resources: [nodes]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [nodes/status]
    verbs: [update]
  - apiGroups: [""]
    resources: [pods]
    verbs: [list, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: wedge-unfenced-detach}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: wedge-unfenced-detach}
subjects:
  - {kind: ServiceAccount, name: unfenced-detach, namespace: wedge-unfenced-detach}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: unfenced-detach, namespace: wedge-unfenced-detach}
spec:
  strategy: {type: Recreate}
  selector:
    matchLabels: {app: unfenced-detach}
  template:
    metadata:
      labels: {app: unfenced-detach}
    spec:
      serviceAccountName: unfenced-detach
      containers:
        - name: remedy
          image: wedge-remedy
          imagePullPolicy: IfNotPresent
          args: [unfenced-detach, "--health=:8080"]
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
