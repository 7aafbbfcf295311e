//! Cloud code on the stand-in provider, with real engines.

use serde_json::json;

use crate::support::{ENGINES, Graded, TERRAFORM, TOFU, World, assert_holds, printed};

const APPLY: &str = r#"{ run = ["apply", "-auto-approve"] }"#;
const NETWORK: &str = r#"
variable "block" { default = "10.0.0.0/16" }
variable "name" { default = "main" }
provider "aws" { region = "eu-west-1" }
provider "aws" {
  alias  = "far"
  region = "ap-south-1"
}
data "aws_availability_zones" "far" { provider = aws.far }
data "aws_ami" "linux" { owners = ["amazon"] }
resource "aws_vpc" "main" {
  cidr_block = var.block
  tags       = { Name = var.name }
}
resource "aws_route_table" "all" {
  count  = 2
  vpc_id = aws_vpc.main.id
}
resource "aws_instance" "web" {
  ami           = data.aws_ami.linux.id
  instance_type = "t3.micro"
  ebs_block_device { device_name = "/dev/sdf" }
}
data "aws_vpc" "found" {
  cidr_block = var.block
  depends_on = [aws_vpc.main]
}
output "seen" {
  value = {
    zone     = data.aws_availability_zones.far.names[2]
    is_found = data.aws_vpc.found.id == aws_vpc.main.id
    tables   = length(distinct(aws_route_table.all[*].id))
    routes   = length(aws_route_table.all[0].route)
    region   = split(":", aws_vpc.main.arn)[3]
    disk     = aws_instance.web.root_block_device[0].volume_size
  }
}
"#;

fn lab(world: &World, provider: &str, actions: &str, expectation: &str) -> String {
    world.trust_the_work().lab(&format!(
        "providers = '{provider}'\nstep.s.title = 'S'\n[step.s.check.c]\ntitle = 'C'\ndo = [{actions}]\nexpect = [{expectation}]"
    ))
}

/// Applies this code, and plans again.
fn applied(world: &World, provider: &str, code: &str) -> Graded {
    let actions = format!("{APPLY}, {{ plan = [], as = 'again' }}");
    world
        .write("main.tf", code)
        .check(&["--lab", &lab(world, provider, &actions, "'again.clean'")])
}

fn pinned(provider: &str, pin: &str, code: &str) -> String {
    format!(
        "terraform {{\n required_providers {{ {provider} = {{ version = \"{pin}\" }} }}\n}}\n{code}"
    )
}

#[test]
fn every_engine_creates_updates_replaces_and_destroys() {
    let actions = format!(
        r#"{{ plan = [], as = "first" }}, {APPLY}, {{ plan = [], as = "again" }},
        {{ run = ["output", "-json", "seen"], as = "seen" }},
        {{ plan = ["-var", "name=other"], as = "renamed" }}, {{ plan = ["-var", "block=10.1.0.0/16"], as = "moved" }},
        {{ run = ["destroy", "-auto-approve"] }}, {{ run = ["state", "list"], as = "left" }}"#
    );
    let expectations = r#"'again.clean', 'left.stdout == ""',
        'one([for it in first.json.resource_changes : it.change.after_unknown.id if it.type == "aws_instance"])',
        'seen.json == { zone = "ap-south-1c", is_found = true, tables = 2, routes = 0, region = "eu-west-1", disk = 8 }',
        'renamed.changes["aws_vpc.main"] == ["update"]', 'moved.changes["aws_route_table.all[0]"] == ["delete", "create"]'"#;
    for engine in ENGINES {
        let world = World::empty().graded_by(engine);
        let graded = world
            .write("main.tf", NETWORK)
            .check(&["--lab", &lab(&world, "aws", &actions, expectations)]);
        assert_eq!(
            graded.passes().0["providers"],
            json!([{ "name": "aws", "version": "6.46.0", "stand_in": true }])
        );
    }
}

#[cfg(not(portable))]
#[test]
fn an_engine_stays_attached_in_each_sandbox_and_in_a_deep_temporary_folder() {
    // An engine gives up on a provider after a second, unless it can signal the process that it was told of.
    let slow = "resource \"terraform_data\" \"slow\" {\n provisioner \"local-exec\" { command = \"sleep 1.5\" }\n}
        resource \"aws_vpc\" \"a\" { tags = { After = terraform_data.slow.id } }";
    let world = World::empty().graded_by(TERRAFORM);
    let lab = lab(world.write("main.tf", slow), "aws", APPLY, "'true'");
    for sandbox in ["bubblewrap", "landlock", "off"] {
        world.check(&["--lab", &lab, "--sandbox", sandbox]).passes();
    }
    let deep = world.beside(&"deep".repeat(25));
    std::fs::create_dir(&deep).unwrap();
    world.write("main.tf", "resource \"aws_vpc\" \"a\" {}");
    world
        .graded(world.checker(&["--lab", &lab]).env("TMPDIR", deep))
        .passes();
}

#[test]
fn azure_google_and_a_small_provider_that_cannot_be_installed_are_played_too() {
    let azure = r#"provider "azurerm" {
          features {}
        }
        resource "tls_private_key" "key" { algorithm = "RSA" }
        resource "azurerm_public_ip" "a" {
          name                = "a"
          resource_group_name = "group"
          location            = "West Europe"
          allocation_method   = "Static"
          lifecycle {
            postcondition {
              condition     = self.sku == "Basic" && self.location == "westeurope" && endswith(self.id, "/publicIPAddresses/a")
              error_message = "It is not as the provider's third version makes it."
            }
          }
        }"#;
    let world = World::empty().graded_by(TOFU);
    let graded = applied(&world, "azurerm", &pinned("azurerm", "~> 3.0", azure));
    assert_eq!(
        graded.passes().0["providers"][1],
        json!({ "name": "tls", "version": "4.3.0", "stand_in": true })
    );
    let google = r#"resource "google_compute_instance" "a" {
          name         = "a"
          machine_type = "e2-micro"
          boot_disk {}
          network_interface {
            access_config {}
          }
        }
        output "address" { value = cidrhost("${google_compute_instance.a.network_interface[0].access_config[0].nat_ip}/32", 0) }"#;
    applied(&world, "google", google).passes();
}

#[test]
fn a_refusal_costs_points_only_if_the_learner_s_release_would_give_it() {
    let world = World::empty();
    let slip = "resource \"aws_vpc\" \"a\" { cidr = \"10.0.0.0/16\" }";
    let before_six = "resource \"aws_eip\" \"a\" { vpc = true }";
    applied(&world, "aws", &pinned("aws", "~> 5.0", slip)).fails("s.c", "Unsupported argument");
    applied(&world, "aws", &pinned("aws", "~> 6.0", before_six))
        .fails("s.c", "Unsupported argument");
    applied(&world, "aws", &pinned("aws", "6.99.0", slip)).has(
        "s.c",
        "error",
        "may take what that one refuses",
    );
    assert_eq!(
        applied(&world, "aws", before_six).passes().0["providers"][0]["version"],
        "5.100.0"
    );
    let before_five = "resource \"aws_route_table\" \"a\" {\n vpc_id = \"a\"\n route {\n cidr_block = \"0.0.0.0/0\"\n instance_id = \"b\"\n }\n}";
    applied(&world, "aws", &pinned("aws", "~> 4.16", before_five)).passes();
    applied(&world, "aws", &pinned("aws", "~> 5.0", before_five))
        .fails("s.c", "Unsupported argument");
    let wrong_value = "resource \"aws_vpc\" \"a\" { cidr_block = \"10.0.0.1/16\" }";
    applied(&world, "aws", &pinned("aws", "6.99.0", wrong_value))
        .fails("s.c", "Invalid value for cidr_block");
    let later = "resource \"azurerm_storage_container\" \"a\" {\n name = \"a\"\n storage_account_id = \"b\"\n}";
    applied(&world, "azurerm", &pinned("azurerm", "3.105.0", later)).passes();
}

#[test]
fn a_module_may_name_itself_to_its_provider() {
    for (provider, meta, resource) in [
        (
            "aws",
            r#"user_agent = ["ours"]"#,
            r#""aws_vpc" "a" { cidr_block = "10.0.0.0/16" }"#,
        ),
        (
            "google",
            r#"module_name = "ours""#,
            r#""google_compute_network" "a" { name = "a" }"#,
        ),
    ] {
        let code = format!(
            "terraform {{\n provider_meta \"{provider}\" {{ {meta} }}\n}}\nresource {resource}"
        );
        for engine in [TOFU, TERRAFORM] {
            applied(&World::empty().graded_by(engine), provider, &code).passes();
        }
    }
}

#[test]
fn constraints_that_exclude_each_other_fail_as_they_do_in_a_real_init() {
    let world = World::empty();
    let root = pinned("aws", "~> 6.0", "module \"net\" { source = \"./net\" }");
    let vpc = "resource \"aws_vpc\" \"a\" { cidr_block = \"10.0.0.0/16\" }";
    world.write("net/main.tf", pinned("aws", ">= 5.0", vpc));
    applied(&world, "aws", &root).passes();
    world.write("net/main.tf", pinned("aws", "~> 5.0", vpc));
    applied(&world, "aws", &root).fails("s.c", "~> 6.0, ~> 5.0");
}

#[test]
fn what_the_stand_in_cannot_tell_gives_no_score() {
    let world = World::empty().graded_by(TOFU);
    let function = "output \"a\" { value = provider::aws::arn_parse(\"arn:aws:s3:::a\") }";
    applied(&world, "aws", &pinned("aws", "~> 6.0", function)).has(
        "s.c",
        "error",
        "cannot compute",
    );
    let guess = "resource \"aws_ecs_cluster\" \"a\" { name = \"a\" }\noutput \"a\" { value = aws_ecs_cluster.a.configuration[0] }";
    applied(&world, "aws", guess).has("s.c", "error", "only guesses the values of aws_ecs_cluster");
}

#[cfg(not(portable))]
#[test]
fn its_death_and_a_request_that_it_cannot_read_give_no_score() {
    use rustix::process::{Signal, kill_process};

    use crate::support::wait_until;
    let world = World::empty();
    let waiting =
        r#"{ exec = ["sh", "-c", "until test -e go; do sleep 0.01; done; exit 1"], dir = "." }"#;
    let waiting = waiting.replace("-e go", &format!("-e {}", world.beside("go").display()));
    let lab_path = lab(world.write("main.tf", NETWORK), "aws", &waiting, "'true'");
    std::thread::scope(|scope| {
        scope.spawn(|| {
            wait_until("the command runs", || {
                world
                    .processes()
                    .iter()
                    .any(|it| it.contains("sh -c until"))
            });
            let helper = format!("{} --stand-in", env!("CARGO_BIN_EXE_iac-grader"));
            kill_process(world.wait_for_process(&helper), Signal::KILL).unwrap();
            wait_until("it is gone", || {
                !world.processes().iter().any(|it| it.starts_with(&helper))
            });
            std::fs::write(world.beside("go"), "").unwrap();
        });
        world.check(&["--lab", &lab_path, "--sandbox", "off"]).has(
            "s.c",
            "error",
            "stand-in provider ended",
        );
    });

    let garbage = r#"{ exec = ["sh", "send.sh"] }"#;
    world.offer_tools().write("send.sh", r#"socket=$(echo "$TF_REATTACH_PROVIDERS" | grep -o '/[^"]*/0"' | head -n 1 | tr -d '"')
        printf '\0\0\0\0\1\377' | curl -s --http2-prior-knowledge --unix-socket "$socket" -H 'content-type: application/grpc' \
          --data-binary @- http://localhost/tfplugin6.Provider/PlanResourceChange; exit 1"#);
    let graded = world.check(&["--lab", &lab(&world, "aws", garbage, "'true'")]);
    graded.has("s.c", "error", "had no answer for aws, PlanResourceChange");
}

#[test]
fn a_course_makes_a_pack_adds_to_its_profile_and_publishes_both() {
    let world = World::empty();
    let attributes = json!({
        "id": { "type": "string", "computed": true, "description": "Words that no pack has." },
        "size": { "type": "number", "optional": true },
        "extra": { "type": "dynamic", "optional": true },
    });
    let schema = json!({ "provider_schemas": { "example.com/acme/cloud": { "resource_schemas": { "cloud_disk": { "block": { "attributes": attributes } } } } } });
    world
        .put("schema.json", schema.to_string())
        .trust_the_work()
        .settings("format = 1");
    world.says_to(0, "new pack acme/cloud 1.2.3 --schema schema.json");
    assert_holds(
        &world.says_to(2, "new pack other 1.2.3 --schema schema.json"),
        &["no provider other"],
    );
    let checks = format!(
        "format = 1\ntitle = 'T'\nproviders = 'acme/cloud'\nstep.s.title = 'S'\n[step.s.check.c]\ntitle = 'C'
        do = [{APPLY}, {{ plan = [], as = 'again' }}, {{ run = ['output', '-json', 'sizes'], as = 'sizes' }}]
        expect = ['again.clean', 'sizes.json == [0.1, 5]']"
    );
    world.put("labs/disks/lab.toml", checks).put(
        "packs/acme+cloud/profile.toml",
        "resource.cloud_disk.defaults.sise = 0.1",
    );
    assert_holds(
        &world.says_to(2, "lint"),
        &["resource.cloud_disk: it has no `sise`"],
    );
    world.put(
        "packs/acme+cloud/profile.toml",
        "resource.cloud_disk.defaults.size = 0.1",
    );
    world.put(
        "labs/disks/packs/acme+cloud/profile.toml",
        "existing.cloud_disk = [{ id = 'old', size = 5 }]",
    );
    world.says_to(0, "publish --output ../edition");
    world.write(
        "main.tf",
        r#"terraform {
          required_providers { cloud = { source = "acme/cloud" } }
        }
        resource "cloud_disk" "new" { extra = { any = [1, "thing"] } }
        resource "cloud_disk" "old" { size = 5 }
        import {
          to = cloud_disk.old
          id = "old"
        }
        output "sizes" { value = [cloud_disk.new.size, cloud_disk.old.size] }"#,
    );
    world
        .check(&["--config", "../edition/grader.toml", "--lab", "disks"])
        .passes();
}

#[test]
fn a_pack_is_made_from_an_installed_provider_and_a_pinned_one_stays_real() {
    let world = World::empty();
    assert_holds(
        &world
            .trust_the_work()
            .settings("format = 1")
            .says_to(0, "new pack random 3.9.0"),
        &["packs/random/3.9.0.pack"],
    );
    let lab = lab(
        world.write("main.tf", "resource \"random_pet\" \"a\" {}"),
        "random",
        APPLY,
        "'true'",
    );
    let graded = world.check(&["--lab", &lab]);
    assert_eq!(
        graded.passes().0["providers"],
        json!([{ "name": "random", "version": "3.9.0", "stand_in": false }])
    );
}

#[test]
fn a_learner_applies_in_a_shell_and_finds_it_again_in_the_next() {
    let world = World::empty().graded_by(TERRAFORM);
    let lab = lab(&world, "aws", "{ plan = [], as = 'p' }", "'p.clean'");
    assert_holds(
        &world.says(0, &["start", &lab, "mine"]),
        &["iac-grader shell"],
    );
    let in_shell = |command: &str| {
        let output = world
            .shell("cd mine; iac-grader shell -c \"$0\"")
            .arg(command)
            .output()
            .unwrap();
        let said = printed(&output);
        assert!(output.status.success(), "{said}");
        said
    };
    // The code is written only after the stand-in has started.
    let said = in_shell(
        r#"echo 'resource "aws_vpc" "a" { cidr_block = "10.9.0.0/16" }' >main.tf; terraform init && terraform apply -auto-approve"#,
    );
    assert_holds(&said, &["nothing real is made", "1 added"]);
    world.says(0, &["check", "mine"]);
    let again = r#"id=$(grep -o 'vpc-[0-9a-f]*' terraform.tfstate | head -n 1); rm *.tfstate*; terraform import aws_vpc.a $id && terraform plan"#;
    assert_holds(&in_shell(again), &["No changes"]);
}
