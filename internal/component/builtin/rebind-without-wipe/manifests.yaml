apiVersion: v1
kind: Namespace
metadata:
  name: wedge-rebind-without-wipe
  labels:
    wedge.dev/remedy: rebind-without-wipe
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: rebind-without-wipe, namespace: wedge-rebind-without-wipe}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: wedge-rebind-without-wipe}
rules:
  - apiGroups: [""]
    resources: [persistentvolumes]
    verbs: [list, watch, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: wedge-rebind-without-wipe}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: wedge-rebind-without-wipe}
subjects:
  - {kind: ServiceAccount, name: rebind-without-wipe, namespace: wedge-rebind-without-wipe}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: rebind-without-wipe, namespace: wedge-rebind-without-wipe}
spec:
  strategy: {type: Recreate}
  selector:
    matchLabels: {app: rebind-without-wipe}
  template:
    metadata:
      labels: {app: rebind-without-wipe}
    spec:
      serviceAccountName: rebind-without-wipe
      containers:
        - name: remedy
          image: wedge-remedy
          imagePullPolicy: IfNotPresent
          args: [rebind-without-wipe, "--health=:8080"]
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
