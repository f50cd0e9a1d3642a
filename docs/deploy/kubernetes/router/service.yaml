apiVersion: v1
kind: Service
metadata:
  name: porthole-router
spec:
  type: LoadBalancer
  externalTrafficPolicy: Local # so that the router sees each viewer's own address
  selector: { app: porthole-router }
  ports:
    - { name: https, port: 443, targetPort: https }
