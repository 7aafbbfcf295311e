# Grades /class/submissions.zip in four shards. The image is the target `staff` of integrations/Dockerfile,
# and the claim must allow ReadWriteMany.
# If the pod allows no user namespaces and its kernel is old, add --sandbox user, and close /course and /class to others.
# For a lab with variants, add --roster. Afterwards, run: iac-grader merge /class/shard-* --output /class/graded
apiVersion: batch/v1
kind: Job
metadata:
  name: grade-class
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4
  template:
    spec:
      # A pod that starts again resumes from its reports.
      restartPolicy: OnFailure
      automountServiceAccountToken: false
      containers:
        - name: grade
          image: YOUR-IMAGE
          command:
            - sh
            - -c
            # A shard is finished if this very run wrote batch.json, whatever the learners scored.
            - >-
              part=/class/shard-$JOB_COMPLETION_INDEX; rm -f "$part/batch.json";
              iac-grader batch /class/submissions.zip --config /course/grader.toml --offline --jobs 4
              --output "$part" --shard "$JOB_COMPLETION_INDEX/4" || test -f "$part/batch.json"
          resources:
            limits: { cpu: "2", memory: 4Gi, ephemeral-storage: 8Gi }
          volumeMounts:
            - { name: class, mountPath: /class }
      volumes:
        - name: class
          persistentVolumeClaim: { claimName: class }
