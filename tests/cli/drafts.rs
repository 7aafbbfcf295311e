//! `new lab --from` a working solution.

use crate::support::{TOFU, World, assert_holds, snapshot};

const ROOT: &str = r#"
terraform {
  backend "s3" {}
}
provider "aws" { secret_key = "not-for-learners" }
variable "size" {}
module "net" {
  source = "../modules/net"
  size   = var.size
}
output "id" { value = module.net.id }
"#;
const NET: &str = r#"
variable "size" {}
resource "aws_vpc" "a" { cidr_block = "10.0.0.0/16" }
resource "aws_subnet" "a" {
  count  = var.size
  vpc_id = aws_vpc.a.id
}
output "id" { value = aws_vpc.a.id }
"#;

#[test]
fn a_draft_verifies_asks_for_all_that_is_built_and_gives_nothing_away() {
    let world = World::empty().graded_by(TOFU);
    world
        .trust_the_work()
        .write("live/main.tf", ROOT)
        .write("modules/net/main.tf", NET);
    world
        .write("live/terraform.tfvars", "size = 3")
        .write("live/notes.tf", "locals { unused = 1 }");
    world
        .write("live/old.tfstate", "{}")
        .write("bucket/main.tf", r#"resource "aws_s3_bucket" "a" {}"#);
    let before = snapshot(&world.work());
    let said = world.says_to(0, "new lab labs/net --from ../work");
    assert!(
        snapshot(&world.work()) == before && !said.contains("tfstate"),
        "{said}"
    );
    assert_holds(
        &world.get("labs/net/lessons.md"),
        &["- 3 `aws_subnet`, joined to `aws_vpc`", "`id`"],
    );
    assert_holds(
        &world.says_to(0, "verify --quick"),
        &["deleted live/notes.tf: accepted"],
    );

    world.says_to(0, "publish --output edition");
    let published = format!("{:?}", snapshot(&world.beside("home/edition")).keys());
    assert!(
        !published.contains("solution")
            && !world.get("labs/net/starter/main.tf").contains("not-for")
    );

    world.check(&[]).passes();
    world
        .write("live/terraform.tfvars", "size = 2")
        .check(&[])
        .fails("build.aws_subnet", "too few");
    world.write("live/terraform.tfvars", "size = 3").replace(
        "modules/net/main.tf",
        "vpc_id = aws_vpc.a.id",
        "vpc_id = \"x\"",
    );
    world.check(&[]).fails("build.aws_subnet", "refer to");
}

#[test]
fn code_that_builds_nothing_gives_the_reason_and_no_files() {
    let world = World::empty();
    for (code, reason) in [
        ("", "no root module that declares a resource"),
        (
            "resource \"terraform_data\" \"a\" { count = 0 }",
            "builds nothing",
        ),
        (
            "resource \"terraform_data\" \"a\" { input = var.absent }",
            "does not apply",
        ),
        (
            "resource \"acme_thing\" \"a\" {}",
            "unknown provider `acme`",
        ),
    ] {
        world.trust_the_work().write("main.tf", code);
        assert_holds(
            &world.says_to(2, "new lab labs/x --from ../work"),
            &[reason],
        );
        assert!(!world.beside("home/labs").exists());
    }
}
