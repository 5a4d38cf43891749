# The image is built from examples/providers, and the claim is in claim.yaml.
# No workspace is named: deploy sees that two tasks use /tmp/rates.csv, and adds one.
image: localhost/kubedag-providers:dev
mounts:
  - {claim: rates, path: /data}
