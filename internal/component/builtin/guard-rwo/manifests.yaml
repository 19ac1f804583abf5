apiVersion: v1
kind: Namespace
metadata:
  name: wedge-guard-rwo
  labels:
    wedge.dev/remedy: guard-rwo
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: guard-rwo, namespace: wedge-guard-rwo}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: wedge-guard-rwo}
rules:
  - apiGroups: [""]
    resources: [persistentvolumeclaims]
    verbs: [get]
  - apiGroups: [apps]
    resources: [deployments, replicasets, statefulsets]
    verbs: [get]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations]
    resourceNames: [wedge-guard-rwo]
    verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: wedge-guard-rwo}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: wedge-guard-rwo}
subjects:
  - {kind: ServiceAccount, name: guard-rwo, namespace: wedge-guard-rwo}
---
# For the dry run by which the webhook learns that the API server reaches it.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: guard-rwo, namespace: wedge-guard-rwo}
rules:
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: guard-rwo, namespace: wedge-guard-rwo}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: guard-rwo}
subjects:
  - {kind: ServiceAccount, name: guard-rwo, namespace: wedge-guard-rwo}
---
apiVersion: v1
kind: Service
metadata: {name: guard-rwo, namespace: wedge-guard-rwo}
spec:
  selector: {app: guard-rwo}
  # The pod is ready only once it has been reached through this Service.
  publishNotReadyAddresses: true
  ports:
    - {port: 443, targetPort: 8443}
---
# Once it serves, the pod adds its certificate and turns Ignore into Fail.
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: wedge-guard-rwo}
webhooks:
  - name: guard-rwo.wedge.dev
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Ignore
    timeoutSeconds: 30
    clientConfig:
      service: {name: guard-rwo, namespace: wedge-guard-rwo, path: /review}
    # Only a trial's namespace, and never the guard's own.
    namespaceSelector:
      matchExpressions:
        - {key: wedge.dev/run, operator: Exists}
        - {key: wedge.dev/remedy, operator: DoesNotExist}
    rules:
      - apiGroups: [apps]
        apiVersions: [v1]
        operations: [CREATE, UPDATE]
        resources: [deployments, deployments/scale, replicasets, replicasets/scale, statefulsets, statefulsets/scale]
  - name: probe.guard-rwo.wedge.dev
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Ignore
    timeoutSeconds: 1
    clientConfig:
      service: {name: guard-rwo, namespace: wedge-guard-rwo, path: /probe}
    objectSelector:
      matchLabels: {wedge.dev/webhook-probe: guard-rwo}
    rules:
      - apiGroups: [""]
        apiVersions: [v1]
        operations: [CREATE]
        resources: [configmaps]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: guard-rwo, namespace: wedge-guard-rwo}
spec:
  strategy: {type: Recreate}
  selector:
    matchLabels: {app: guard-rwo}
  template:
    metadata:
      labels: {app: guard-rwo}
    spec:
      serviceAccountName: guard-rwo
      containers:
        - name: remedy
          image: wedge-remedy
          imagePullPolicy: IfNotPresent
          args: [guard-rwo, "--health=:8080"]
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
