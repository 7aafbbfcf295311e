# Keep this file in the project of the learners' edition, and name it as the CI configuration of each learner's project:
# grade.yml@YOUR-GROUP/course-for-learners. The image is built from integrations/Dockerfile, and has that edition in
# /course. Never give this job the full course: a learner can read all that it can.
grade:
  image: YOUR-IMAGE
  variables:
    GIT_DEPTH: "0"
  script:
    - rm -rf grade-reports
    - >-
      iac-grader check . --unwrap --config /course/grader.toml --lab mini-plan --offline
      --report junit=grade-reports/report.xml --report html=grade-reports/report.html
  artifacts:
    when: always
    paths: [grade-reports]
    reports:
      junit: grade-reports/report.xml
