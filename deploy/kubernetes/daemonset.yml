# rdmastat-exporter on every node. docs/deploying.md says what fails without each right.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: rdmastat
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: rdmastat
  template:
    metadata:
      labels:
        app.kubernetes.io/name: rdmastat
    spec:
      # Only the node's network namespace has the port counters and the interfaces. The /sys that the runtime mounts
      # read-only is then the node's too, so no hostPath is needed.
      hostNetwork: true
      # It never calls the API server.
      automountServiceAccountToken: false
      nodeSelector:
        kubernetes.io/os: linux
      # GPU nodes are usually tainted.
      tolerations:
        - operator: Exists
      containers:
        - name: exporter
          image: rdmastat:1.1.0
          args: ["--listen=$(POD_IP):9879"]
          env:
            - name: POD_IP
              valueFrom:
                fieldRef:
                  fieldPath: status.podIP
          ports:
            - name: metrics
              containerPort: 9879
          # /healthz reads no hardware, so a port that hangs does not restart the pod.
          livenessProbe:
            httpGet:
              path: /healthz
              port: metrics
          readinessProbe:
            httpGet:
              path: /healthz
              port: metrics
          resources:
            requests:
              cpu: 10m
              memory: 32Mi
            limits:
              memory: 256Mi
          # Anybody may read counters, and it writes no file.
          securityContext:
            runAsUser: 65534
            runAsGroup: 65534
            runAsNonRoot: true
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
            seccompProfile:
              type: RuntimeDefault
