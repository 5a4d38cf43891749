# One run of hello.yaml, started with kubectl alone.
apiVersion: kubedag.io/v1alpha1
kind: DAGRun
metadata:
  name: hello-by-hand
spec:
  dag: hello
  logicalDate: 2027-01-03
  conf: {currency: NOK}
