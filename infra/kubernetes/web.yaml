apiVersion: apps/v1
kind: Deployment
metadata: { name: web, namespace: rbs }
spec:
  replicas: 2
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  selector:
    matchLabels: { app.kubernetes.io/name: rbs, app.kubernetes.io/component: web }
  template:
    metadata:
      labels: { app.kubernetes.io/name: rbs, app.kubernetes.io/component: web }
    spec:
      serviceAccountName: rbs-web
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: web
          image: rbs-teams
          args: [serve, --host, 0.0.0.0, --no-worker]
          ports: [{ name: http, containerPort: 3000 }]
          readinessProbe:
            httpGet: { path: /api/health, port: http }
            periodSeconds: 5
            timeoutSeconds: 3
          lifecycle:
            # The ingress needs a moment to stop sending requests here.
            preStop: { exec: { command: [sleep, "5"] } }
          envFrom:
            - configMapRef: { name: rbs }
            - secretRef: { name: rbs }
          env:
            # Named, so that a pod refuses to start without it. Each would make a key of its own.
            - name: RBS_SECRET_KEY
              valueFrom: { secretKeyRef: { name: rbs, key: RBS_SECRET_KEY } }
          resources:
            requests: { cpu: 250m, memory: 512Mi }
            limits: { memory: 2Gi }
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
metadata: { name: web, namespace: rbs }
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app.kubernetes.io/name: rbs, app.kubernetes.io/component: web }
---
apiVersion: v1
kind: Service
metadata: { name: web, namespace: rbs }
spec:
  selector: { app.kubernetes.io/name: rbs, app.kubernetes.io/component: web }
  ports: [{ name: http, port: 80, targetPort: http }]
---
# The controller must pass WebSockets, and take request bodies of 72 MB.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: { name: web, namespace: rbs }
spec:
  tls: [{ hosts: [rbs.example.com], secretName: rbs-tls }]
  rules:
    - host: rbs.example.com
      http:
        paths:
          - path: /
            pathType: Prefix
            backend: { service: { name: web, port: { name: http } } }
