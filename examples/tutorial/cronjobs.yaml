# The manifests of docs/tutorial.md.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: report
  namespace: ml
spec:
  schedule: "30 6 * * *"
  timeZone: UTC
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: Never
          nodeSelector:
            karpenter.sh/nodepool: graviton
          tolerations:
          - {key: kubernetes.io/arch, value: arm64, effect: NoSchedule}
          containers:
          - name: report
            image: registry.example.com/report:2.0
            command: [python, report.py]
            env:
            - name: DB_PASSWORD
              valueFrom:
                secretKeyRef: {name: orders-db, key: password}
            resources:
              requests: {cpu: "1", memory: 2Gi}
              limits: {memory: 2Gi}
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: finetune
  namespace: ml
spec:
  schedule: "0 4 * * 0"
  timeZone: UTC
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: Never
          nodeSelector:
            karpenter.sh/nodepool: trainium
          tolerations:
          - {key: aws.amazon.com/neuron, operator: Exists, effect: NoSchedule}
          containers:
          - name: finetune
            image: registry.example.com/finetune:0.9
            command: [torchrun, --nproc-per-node, "32", finetune.py]
            resources:
              limits: {cpu: "96", memory: 384Gi, aws.amazon.com/neuron: "16"}
