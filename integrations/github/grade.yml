# Grades each push to a learner's repository. Replace YOUR-ORG, and leave out the course for a built-in lab.
# The course is the edition that publish.yml writes, since a learner can read all that this workflow can.
name: Grade
on: push
permissions:
  contents: read
jobs:
  grade:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with: { path: work, fetch-depth: 0, persist-credentials: false }
      - uses: actions/checkout@v7
        with: { repository: YOUR-ORG/course-for-learners, path: course, persist-credentials: false }
      - uses: YOUR-ORG/iac-grader@v0.1.0
        with: { lab: state-hygiene, path: work, course: course }
