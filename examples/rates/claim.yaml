apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: rates
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 1Gi}
