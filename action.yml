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
    description: The path of an iac-grader binary. Without one, the action downloads the release that it is used at, such as v1.2.3. At any other ref, it builds its own.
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
    - id: prepare
      shell: bash
      run: '"$GITHUB_ACTION_PATH/integrations/github/prepare.sh"'
      env:
        IAC_GRADER_LAB: ${{ inputs.lab }}
        IAC_GRADER_ENGINE: ${{ inputs.engine }}
        COURSE: ${{ inputs.course }}
    - id: restore
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/iac-grader-cache
        key: ${{ steps.prepare.outputs.cache-key }}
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
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
    # Also after a failed step of the lab, which is how most runs end.
    - if: ${{ !cancelled() && steps.restore.outputs.cache-hit != 'true' && contains(fromJSON('["passed", "failed"]'), steps.grade.outputs.status) }}
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/iac-grader-cache
        key: ${{ steps.prepare.outputs.cache-key }}
