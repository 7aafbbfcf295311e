# Images that grade offline. Build them in a folder that has the iac-grader binary, and the course as
# course/. Name the labs to grade, as in `--build-arg LABS="mini-plan state-hygiene"`. The image gets what they and the
# course's default lab need. It gets bubblewrap too, which works in a container that allows user namespaces.
#
# The usual image has only the learners' edition, since whoever can run a job in it can read it.
# `--target staff` has the whole course, for `batch` on machines that learners cannot reach.
FROM debian:stable-slim AS tools
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates python3 && rm -rf /var/lib/apt/lists/*
COPY iac-grader /usr/local/bin/
ENV IAC_GRADER_CACHE_DIR=/var/cache/iac-grader

FROM tools AS staff
COPY course /course
ARG LABS=mini-plan
# A build may allow no sandbox, and runs nothing of a learner's. The empty name is the default lab.
RUN for lab in "" $LABS; do iac-grader setup --config /course/grader.toml --sandbox off --lab "$lab" || exit; done

FROM staff AS edition
RUN iac-grader publish --config /course/grader.toml --output /edition

FROM tools AS learners
COPY --from=edition /edition /course
COPY --from=edition /var/cache/iac-grader /var/cache/iac-grader
