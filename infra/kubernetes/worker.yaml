apiVersion: apps/v1
kind: Deployment
metadata: { name: worker, namespace: rbs }
spec:
  replicas: 2
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  # A worker has no port to probe. One that cannot start has exited by then.
  minReadySeconds: 20
  selector:
    matchLabels: { app.kubernetes.io/name: rbs, app.kubernetes.io/component: worker }
  template:
    metadata:
      labels: { app.kubernetes.io/name: rbs, app.kubernetes.io/component: worker }
    spec:
      serviceAccountName: rbs-worker
      enableServiceLinks: false
      # A worker waits up to 120 s for the steps of its agents to end.
      terminationGracePeriodSeconds: 150
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: worker
          image: rbs-teams
          args: [worker]
          envFrom:
            - configMapRef: { name: rbs }
            - secretRef: { name: rbs }
          env:
            # Named, so that a pod refuses to start without it. Each would make a key of its own.
            - name: RBS_SECRET_KEY
              valueFrom: { secretKeyRef: { name: rbs, key: RBS_SECRET_KEY } }
          resources:
            requests: { cpu: 500m, memory: 1Gi }
            limits: { memory: 4Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: caches, mountPath: /data }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: caches, emptyDir: {} }
        - { name: tmp, emptyDir: {} }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: worker, namespace: rbs }
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app.kubernetes.io/name: rbs, app.kubernetes.io/component: worker }
