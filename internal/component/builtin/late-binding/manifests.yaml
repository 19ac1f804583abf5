apiVersion: v1
kind: Namespace
metadata:
  name: wedge-late-binding
  labels:
    wedge.dev/remedy: late-binding
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: late-binding, namespace: wedge-late-binding}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: wedge-late-binding}
rules:
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations]
    resourceNames: [wedge-late-binding]
    verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: wedge-late-binding}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: wedge-late-binding}
subjects:
  - {kind: ServiceAccount, name: late-binding, namespace: wedge-late-binding}
---
# For the dry run by which the webhook learns that the API server reaches it.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: late-binding, namespace: wedge-late-binding}
rules:
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: late-binding, namespace: wedge-late-binding}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: late-binding}
subjects:
  - {kind: ServiceAccount, name: late-binding, namespace: wedge-late-binding}
---
apiVersion: v1
kind: Service
metadata: {name: late-binding, namespace: wedge-late-binding}
spec:
  selector: {app: late-binding}
  # The pod is ready only once it has been reached through this Service.
  publishNotReadyAddresses: true
  ports:
    - {port: 443, targetPort: 8443}
---
# Once it serves, the pod adds its certificate and turns Ignore into Fail.
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: wedge-late-binding}
webhooks:
  - name: late-binding.wedge.dev
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Ignore
    timeoutSeconds: 30
    clientConfig:
      service: {name: late-binding, namespace: wedge-late-binding, path: /review}
    # Only a trial's classes.
    objectSelector:
      matchExpressions:
        - {key: wedge.dev/run, operator: Exists}
    rules:
      - apiGroups: [storage.k8s.io]
        apiVersions: [v1]
        operations: [CREATE]
        resources: [storageclasses]
  - name: probe.late-binding.wedge.dev
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Ignore
    timeoutSeconds: 1
    clientConfig:
      service: {name: late-binding, namespace: wedge-late-binding, path: /probe}
    objectSelector:
      matchLabels: {wedge.dev/webhook-probe: late-binding}
    rules:
      - apiGroups: [""]
        apiVersions: [v1]
        operations: [CREATE]
        resources: [configmaps]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: late-binding, namespace: wedge-late-binding}
spec:
  strategy: {type: Recreate}
  selector:
    matchLabels: {app: late-binding}
  template:
    metadata:
      labels: {app: late-binding}
    spec:
      serviceAccountName: late-binding
      containers:
        - name: remedy
          image: wedge-remedy
          imagePullPolicy: IfNotPresent
          args: [late-binding, "--health=:8080"]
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
