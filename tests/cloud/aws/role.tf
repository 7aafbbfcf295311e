variable "changed" { default = false }

data "aws_iam_policy_document" "trust" {
  statement {
    sid     = "Machines"
    actions = ["sts:AssumeRole"]
    principals {
      type        = "Service"
      identifiers = ["ec2.amazonaws.com"]
    }
    condition {
      test     = "StringEquals"
      variable = "aws:SourceAccount"
      values   = ["123456789012"]
    }
  }
}

resource "aws_iam_role" "app" {
  name                 = "app"
  assume_role_policy   = data.aws_iam_policy_document.trust.json
  max_session_duration = var.changed ? 7200 : null
}

resource "aws_iam_instance_profile" "app" {
  name = var.changed ? "new" : "old"
  role = aws_iam_role.app.name
}
