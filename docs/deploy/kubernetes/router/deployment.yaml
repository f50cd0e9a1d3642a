apiVersion: apps/v1
kind: Deployment
metadata:
  name: porthole-router
spec:
  replicas: 2
  selector:
    matchLabels: { app: porthole-router }
  template:
    metadata:
      labels: { app: porthole-router }
    spec:
      automountServiceAccountToken: false # it finds sandboxes through DNS
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 101
        runAsGroup: 101
        fsGroup: 101
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: nginx
          image: nginx:stable-alpine
          command: [sh, /config/start.sh]
          ports:
            - { name: https, containerPort: 8443 }
          readinessProbe:
            httpGet: { path: /healthz, port: https, scheme: HTTPS }
            periodSeconds: 5
          resources:
            requests: { cpu: 100m, memory: 64Mi }
            limits: { memory: 512Mi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: config, mountPath: /config, readOnly: true }
            - { name: tls, mountPath: /tls, readOnly: true }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: config, configMap: { name: porthole-router } }
        - { name: tls, secret: { secretName: view-example-tls, defaultMode: 0440 } }
        - { name: tmp, emptyDir: {} }
