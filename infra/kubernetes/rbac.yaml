apiVersion: v1
kind: ServiceAccount
metadata: { name: rbs-worker, namespace: rbs }
---
apiVersion: v1
kind: ServiceAccount
metadata: { name: rbs-web, namespace: rbs }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: rbs-worker
  namespace: rbs-sandboxes
rules:
  - { apiGroups: [""], resources: [pods], verbs: [create, get, list, delete] }
  - { apiGroups: [""], resources: [pods/exec], verbs: [create, get] }
  - { apiGroups: [""], resources: [pods/log], verbs: [get] }
  - { apiGroups: [""], resources: [pods/ephemeralcontainers], verbs: [patch] }
  - { apiGroups: [""], resources: [secrets], verbs: [create, delete] }
  - { apiGroups: [networking.k8s.io], resources: [networkpolicies], verbs: [create] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: rbs-worker, namespace: rbs-sandboxes }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: rbs-worker }
subjects:
  - { kind: ServiceAccount, name: rbs-worker, namespace: rbs }
  # Only for trying a tool or an environment from the dashboard.
  - { kind: ServiceAccount, name: rbs-web, namespace: rbs }
