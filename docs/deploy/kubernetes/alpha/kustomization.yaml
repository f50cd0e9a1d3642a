# One sandbox. Your backend writes such a folder for each, with the two secrets beside this file.
resources: [../base]
nameSuffix: '-alpha'
labels:
  - { pairs: { sandbox: 'alpha' }, includeSelectors: true }
secretGenerator:
  - { name: porthole, files: [token, link-secret] }
