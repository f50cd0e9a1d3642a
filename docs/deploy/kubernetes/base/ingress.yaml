apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: sandbox
  annotations:
    nginx.ingress.kubernetes.io/use-regex: 'true'
    nginx.ingress.kubernetes.io/rewrite-target: /$1
spec:
  ingressClassName: nginx
  tls:
    - { hosts: [view.example], secretName: view-example-tls }
  rules:
    - host: view.example
      http:
        paths:
          - path: /s/NAME/(.*)
            pathType: ImplementationSpecific
            backend: { service: { name: sandbox, port: { name: http } } }
