name: iac-grader
description: Grades an OpenTofu or Terraform lab, with an annotation for each failed step and a job summary.

inputs:
  lab:
    description: The id of a built-in lab, or of one in the course.
    required: true
  path:
    description: The learner's work, as a folder or an archive.
    default: .
  course:
    description: A folder with the course's grader.toml, labs/ and checks/. It must lie outside `path`. Where learners can run or read the workflow, give it the edition from `publish`.
    default: ""
  learner:
    description: In a lab with variants, whose variant to grade the work as. By default, the one that it was started for.
    default: ""
  engine:
    description: tofu, terraform, or a release such as tofu@1.9.1.
    default: ""
  lang:
    description: en, ja or fr.
    default: ""
  grader:
    description: The path of an iac-grader binary. Without one, the action builds its own.
    default: ""

outputs:
  status:
    description: passed, failed or error.
    value: ${{ steps.grade.outputs.status }}
  score:
    description: The points earned. Empty if the grader could not tell.
    value: ${{ steps.grade.outputs.score }}
  max-score:
    description: The points that the lab has.
    value: ${{ steps.grade.outputs.max-score }}
  reports:
    description: A folder with report.json, report.xml and report.html.
    value: ${{ steps.grade.outputs.reports }}

runs:
  using: composite
  steps:
    - id: grade
      shell: bash
      run: '"$GITHUB_ACTION_PATH/integrations/github/grade.sh"'
      env:
        IAC_GRADER_LAB: ${{ inputs.lab }}
        IAC_GRADER_LEARNER: ${{ inputs.learner }}
        IAC_GRADER_ENGINE: ${{ inputs.engine }}
        IAC_GRADER_LANG: ${{ inputs.lang }}
        WORK: ${{ inputs.path }}
        COURSE: ${{ inputs.course }}
        GRADER: ${{ inputs.grader }}
