# In the course's private repository: pushes the learners' edition to a repository of its own. Replace YOUR-ORG. The
# iac-grader binary is bin/iac-grader, and the secret EDITION_KEY is a deploy key that can write there.
name: Publish
on:
  push:
    branches: [main]
permissions:
  contents: read
jobs:
  publish:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with: { path: course, persist-credentials: false }
      - uses: actions/checkout@v7
        with:
          repository: YOUR-ORG/course-for-learners
          path: edition
          ssh-key: ${{ secrets.EDITION_KEY }}
      - run: |
          course/bin/iac-grader publish --config course/grader.toml --output edition
          cd edition
          git add --all --force
          git diff --cached --quiet || git -c user.name=Course -c user.email=course@example.invalid commit --message "Publish the course"
          git push origin HEAD
