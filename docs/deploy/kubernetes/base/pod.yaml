apiVersion: v1
kind: Pod
metadata:
  name: sandbox
spec:
  automountServiceAccountToken: false
  enableServiceLinks: false
  securityContext:
    # One user for both, so that they can share memory. Their files and processes stay apart.
    runAsNonRoot: true
    runAsUser: 1000
    runAsGroup: 1000
    fsGroup: 1000
    seccompProfile: { type: RuntimeDefault }
  containers:
    - name: desktop # yours: Xvfb, and whatever the agent runs
      image: porthole
      imagePullPolicy: IfNotPresent
      command: [sh, -c]
      args:
        - |
          trap 'exit 0' TERM # a container's first process ignores a signal that it does not catch
          rm -f /tmp/.X11-unix/X0 # the volume still has it after a restart
          Xvfb :0 -screen 0 1280x800x24 -nolisten tcp -noreset &
          until [ -S /tmp/.X11-unix/X0 ]; do sleep 0.1; done
          fluxbox &
          wait $!
      resources:
        requests: { cpu: 500m, memory: 1Gi }
        limits: { cpu: '2', memory: 4Gi }
      securityContext:
        allowPrivilegeEscalation: false
        capabilities: { drop: [ALL] }
      volumeMounts:
        - { name: x11, mountPath: /tmp/.X11-unix }

    - name: gateway
      image: porthole-gateway
      imagePullPolicy: IfNotPresent
      args:
        - serve
        - --name=$(SANDBOX)
        - --public-url=https://view.example/s/$(SANDBOX)
        - --token-file=/secrets/token
        - --link-secret-file=/secrets/link-secret
        - --revoked-file=/state/revoked.json
        - --no-launch # a program would start in this container, beside the secrets
        - --max-cpu=80
        - --log-format=json
      env:
        - name: SANDBOX
          valueFrom: { fieldRef: { fieldPath: "metadata.labels['sandbox']" } }
      ports:
        - { name: http, containerPort: 6080 }
      startupProbe: # the gateway listens only once the display has first appeared
        httpGet: { path: /, port: http }
        periodSeconds: 1
        failureThreshold: 600
      readinessProbe:
        httpGet: { path: /healthz, port: http }
        periodSeconds: 5
      livenessProbe: # not /healthz: while the display is away, a restart would not help
        httpGet: { path: /, port: http }
        timeoutSeconds: 5
      resources:
        requests: { cpu: 100m, memory: 64Mi }
        limits: { cpu: '1', memory: 512Mi }
      securityContext:
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        capabilities: { drop: [ALL] }
      volumeMounts:
        - { name: x11, mountPath: /tmp/.X11-unix }
        - { name: tmp, mountPath: /tmp }
        - { name: state, mountPath: /state }
        - { name: secrets, mountPath: /secrets, readOnly: true }
  volumes:
    - { name: x11, emptyDir: {} }
    - { name: tmp, emptyDir: {} }
    - { name: state, emptyDir: {} }
    - { name: secrets, secret: { secretName: porthole, defaultMode: 0440 } }
