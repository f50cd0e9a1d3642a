apiVersion: v1
kind: Service
metadata:
  name: sandbox
spec:
  ports:
    - { name: http, port: 80, targetPort: http }
