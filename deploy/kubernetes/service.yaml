# Plain HTTP inside the cluster: put an ingress or gateway with TLS in front.
# The metrics take no token, so they are left out; scrape the pods.
apiVersion: v1
kind: Service
metadata:
  name: sqlgate
spec:
  selector:
    app.kubernetes.io/name: sqlgate
  ports:
    - name: http
      port: 80
      targetPort: http
