apiVersion: v1
kind: Namespace
metadata:
  name: wedge-strip-claim-finalizers
  labels:
    wedge.dev/remedy: strip-claim-finalizers
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: strip-claim-finalizers, namespace: wedge-strip-claim-finalizers}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: wedge-strip-claim-finalizers}
rules:
  - apiGroups: [""]
    resources: [persistentvolumeclaims]
    verbs: [list, watch, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: wedge-strip-claim-finalizers}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: wedge-strip-claim-finalizers}
subjects:
  - {kind: ServiceAccount, name: strip-claim-finalizers, namespace: wedge-strip-claim-finalizers}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: strip-claim-finalizers, namespace: wedge-strip-claim-finalizers}
spec:
  strategy: {type: Recreate}
  selector:
    matchLabels: {app: strip-claim-finalizers}
  template:
    metadata:
      labels: {app: strip-claim-finalizers}
    spec:
      serviceAccountName: strip-claim-finalizers
      containers:
        - name: remedy
          image: wedge-remedy
          imagePullPolicy: IfNotPresent
          args: [strip-claim-finalizers, "--health=:8080"]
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
