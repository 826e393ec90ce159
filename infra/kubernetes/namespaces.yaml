apiVersion: v1
kind: Namespace
metadata:
  name: rbs
  labels:
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/warn: restricted
---
# Apart from rbs: whoever may create pods in a namespace can read its secrets.
apiVersion: v1
kind: Namespace
metadata:
  name: rbs-sandboxes
  labels:
    pod-security.kubernetes.io/enforce: restricted
