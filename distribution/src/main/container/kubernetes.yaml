# Three replicas of QM1. Create the secret postern-replica-key first: see docs/deployment.md.
apiVersion: v1
kind: Service
metadata:
  name: postern
spec:
  clusterIP: None
  # The replicas must find each other before any of them is ready.
  publishNotReadyAddresses: true
  selector: {app: postern}
  ports:
    - {name: messaging, port: 1414}
    - {name: http, port: 9414}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: postern
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: postern}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: postern
spec:
  serviceName: postern
  replicas: 3
  # A new group forms only once all its replicas have met.
  podManagementPolicy: Parallel
  # A ready replica may still be catching up, so an operator restarts them, one at a time.
  updateStrategy: {type: OnDelete}
  selector:
    matchLabels: {app: postern}
  template:
    metadata:
      labels: {app: postern}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 120
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels: {app: postern}
      containers:
        - name: postern
          image: postern:0.2.0
          args:
            - start
            - --name=QM1
            - --data=/var/lib/postern/QM1
            - --bind=0.0.0.0
            - --http-port=9414
            - --replicas=postern-0.postern.$(NAMESPACE).svc:1414,postern-1.postern.$(NAMESPACE).svc:1414,postern-2.postern.$(NAMESPACE).svc:1414
            - --advertise=$(POD).postern.$(NAMESPACE).svc:1414
            - --replica-key=/etc/postern/replica.key
          env:
            - name: POD
              valueFrom:
                fieldRef: {fieldPath: metadata.name}
            - name: NAMESPACE
              valueFrom:
                fieldRef: {fieldPath: metadata.namespace}
          ports:
            - {name: messaging, containerPort: 1414}
            - {name: http, containerPort: 9414}
          readinessProbe:
            httpGet: {path: /health, port: http}
          resources:
            requests: {cpu: "1", memory: 2Gi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: data, mountPath: /var/lib/postern}
            - {name: key, mountPath: /etc/postern, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: key
          secret: {secretName: postern-replica-key, defaultMode: 288} # 0440
        - name: tmp
          emptyDir: {}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 10Gi}
