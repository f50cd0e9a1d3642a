# One sandbox. Your backend writes such a folder for each, with the two secrets beside this file.
resources: [../base]
nameSuffix: -alpha
labels:
  - { pairs: { sandbox: alpha }, includeSelectors: true }
secretGenerator:
  - { name: porthole, files: [token, link-secret] }
patches:
  - target: { kind: Ingress }
    patch: |
      - { op: replace, path: /spec/rules/0/http/paths/0/path, value: '/s/alpha/(.*)' }
