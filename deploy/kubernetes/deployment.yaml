apiVersion: apps/v1
kind: Deployment
metadata:
  name: sqlgate
spec:
  replicas: 3
  strategy:
    rollingUpdate:
      maxUnavailable: 0
  selector:
    matchLabels:
      app.kubernetes.io/name: sqlgate
  template:
    metadata:
      labels:
        app.kubernetes.io/name: sqlgate
    spec:
      automountServiceAccountToken: false
      # Variables named after the Service would start with SQLGATE_, as settings do.
      enableServiceLinks: false
      # The drain, then the longest call (jdbc.statementTimeout).
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        fsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: sqlgate
          # Built from deploy/Dockerfile. To pull from your own registry, change both lines.
          image: sqlgate:local
          imagePullPolicy: Never
          args: [serve, --port, "8080", --drain, 5s]
          ports:
            - {name: http, containerPort: 8080}
            - {name: metrics, containerPort: 9090}
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 2
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          resources:
            requests: {cpu: 100m, memory: 64Mi}
            limits: {memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            # No subPath: such a mount would never see a change.
            - {name: config, mountPath: /etc/sqlgate, readOnly: true}
            # For Oracle wallets and SQLite's large sorts.
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: tmp
          emptyDir: {sizeLimit: 256Mi}
        - name: config
          projected:
            defaultMode: 0440
            sources:
              - configMap:
                  name: sqlgate
                  items:
                    - {key: settings.xml, path: global/settings.xml}
                    - {key: shop.xml, path: databases/shop/pool.xml}
              - secret:
                  name: sqlgate
                  items:
                    - {key: shop, path: secrets/shop}
