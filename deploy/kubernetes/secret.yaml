# Each pool's password. Keep the real ones out of version control.
apiVersion: v1
kind: Secret
metadata:
  name: sqlgate
stringData:
  shop: replace-me
