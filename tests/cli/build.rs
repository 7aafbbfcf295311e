//! Work that comes as code alone, graded by what it builds.

use crate::support::{ENGINES, Graded, TERRAFORM, TOFU, World, assert_holds, zip};

const LAB: &str = r#"
providers = "aws"
build = { root = "aws_vpc", personal = "my_ip", placeholder = "<.*>", files.'pub$' = "a key", variables = { range = ["nonsense", "10.1.0.0/16"], ip = "198.51.100.7/32", size = [1, 2] } }
step.net = { title = "N", check.c = { title = "C", expect = 'try(resources("aws_vpc")[0].cidr_block, "") == "10.1.0.0/16"' } }
step.parts = { title = "P", check.c = { title = "C", expect = 'length(resources("aws_subnet")) >= 2' } }
"#;
const VPC: &str = "resource \"aws_vpc\" \"a\" { cidr_block = \"10.1.0.0/16\" }\n";

fn subnets(count: &str) -> String {
    format!("resource \"aws_subnet\" \"a\" {{\n count = {count}\n vpc_id = aws_vpc.a.id\n}}\n")
}

fn world(files: &[(&str, &str)]) -> World {
    let world = World::empty().graded_by(TOFU);
    for (path, text) in files {
        world.trust_the_work().write(path, text);
    }
    world
}

fn grade(world: &World) -> Graded {
    world.check(&["--lab", &world.lab(LAB)])
}

fn graded(code: &str) -> Graded {
    grade(&world(&[("main.tf", &format!("{VPC}{code}"))]))
}

#[track_caller]
fn assert_adapted(graded: &Graded, phrases: &[&str]) {
    assert_holds(&graded.0["adaptations"].to_string(), phrases);
}

#[test]
fn no_obstacle_costs_a_point_and_each_is_reported() {
    let code = r#"
        variable "size" { default = 0 }
        variable "range" {}
        variable "my_ip" { default = "YOUR-IP/32" }
        module "net" {
          source = "../parts/net"
          range  = var.range
          size   = var.size
        }
        resource "aws_key_pair" "a" {
          count      = 2
          public_key = count.index == 0 ? file("~/.ssh/a.pub") : "${file("C:\\Users\\a b\\a.pub")}"
          tags       = { script = file("..\\Boot.sh") }
          provisioner "remote-exec" {
            inline = ["true"]
            connection {
              host        = self.id
              private_key = file("/home/ada/.ssh/a")
            }
          }
        }
        resource "aws_security_group_rule" "a" {
          security_group_id = "sg-1"
          type              = "ingress"
          protocol          = "tcp"
          from_port         = 22
          to_port           = 22
          cidr_blocks       = [var.my_ip]
        }"#;
    let module = format!(
        "variable \"range\" {{}}\nvariable \"size\" {{}}\n{}{}",
        VPC.replace("\"10.1.0.0/16\"", "var.range"),
        subnets("var.size")
    );
    let backends = [
        "cloud {}",
        "backend \"s3\" { key = var.nowhere }",
        "backend \"azurerm\" {}",
    ];
    for (engine, backend) in ENGINES.into_iter().zip(backends) {
        let world = world(&[
            ("live/main.tf", code),
            ("live/backend.tf", &format!("terraform {{\n {backend}\n}}")),
            ("live/terraform.tfstate", "{"),
            ("envs/lab.tfvars", "size = 2"),
            ("parts/net/main.tf", &module),
            ("boot.sh", "true"),
            ("first/a.tf", "provider \"aws\" {}"),
            ("first/b.tf", "resource \"aws_s3_bucket\" \"a\" {}"),
        ]);
        assert_adapted(
            grade(&world.graded_by(engine)).passes(),
            &[
                "live/ was taken as the root module",
                "envs/lab.tfvars gave the values of size",
                r#"var.range: \"10.1.0.0/16\""#,
                "var.my_ip",
                "a.pub was not handed in",
                "boot.sh was read in place of",
                "provisioners were set aside",
                "In live/, the local state stood in",
            ],
        );
    }
}

#[test]
fn a_failure_stands_only_if_no_guess_can_explain_it() {
    let tagged = "variable \"owner\" {}\nresource \"aws_subnet\" \"b\" {\n vpc_id = aws_vpc.a.id\n tags = { owner = var.owner }\n}";
    graded(tagged)
        .misses(&["parts"])
        .fails("parts.c", "found 1");
    let sized = |count| format!("variable \"size\" {{ type = number }}\n{}", subnets(count));
    assert_adapted(graded(&sized("var.size")).passes(), &["var.size: 2"]);
    graded(&sized("var.size - 1"))
        .misses(&["parts"])
        .has("parts.c", "error", "chose for var.size");
}

#[test]
fn a_refusal_costs_points_only_if_it_is_the_code_s_own() {
    let picky = "variable \"tier\" {\n validation {\n condition = length(var.tier) == 4\n error_message = \"Gold.\"\n }\n}\n";
    graded(picky).has(
        "net.c",
        "error",
        "does not apply with what the grader chose for var.tier",
    );
    graded(&picky.replace("length(var.tier) == 4", "var.tier == \"gold\""))
        .misses(&["parts"])
        .fails("parts.c", "found 0");
    let slip = "resource \"aws_subnet\" \"a\" { vpc_id = [var.tier] }";
    let refused = graded(&format!("{picky}{slip}"));
    refused.fails(
        "net.c",
        "The engine refuses main.tf:8: Incorrect attribute value type",
    );
    assert_eq!(refused.check("parts.c")["line"], 8);

    let provisioner = "resource \"terraform_data\" \"a\" {\n provisioner \"local-exec\" { command = local.nothing }\n}";
    graded(provisioner).fails("net.c", "undeclared local value");
    let misplaced = world(&[
        (
            "main.tf",
            &format!("{VPC}output \"a\" {{ value = file(\"a.sh\") }}"),
        ),
        ("scripts/a.sh", ""),
    ]);
    grade(&misplaced).fails("net.c", "main.tf:2");

    graded("data \"local_file\" \"a\" { filename = \"made-by-hand\" }").has(
        "net.c",
        "error",
        "needs a file",
    );
    graded("resource \"elsewhere_thing\" \"a\" {}").has(
        "net.c",
        "error",
        "does not offer: elsewhere",
    );
}

#[test]
fn an_empty_personal_value_or_a_refused_placeholder_is_replaced() {
    let by_address = format!(
        "variable \"my_ip\" {{ default = \"\" }}\n{}",
        subnets("var.my_ip == \"\" ? 0 : 2")
    );
    graded(&by_address).passes();
    let ranged = |default| {
        let vpc = VPC.replace("\"10.1.0.0/16\"", "var.range");
        grade(&world(&[(
            "main.tf",
            &format!("variable \"range\" {{ default = \"{default}\" }}\n{vpc}"),
        )]))
    };
    ranged("<range>").misses(&["parts"]);
    ranged("10.1.0.0/61").fails("net.c", "The engine refuses main.tf:2");
}

#[test]
fn what_only_the_learner_s_machine_or_a_cloud_knows_costs_no_point() {
    let remote = "data \"terraform_remote_state\" \"a\" {\n backend = \"local\"\n config = { path = \"../other.tfstate\" }\n}";
    for code in [
        remote,
        "data \"terraform_remote_state\" \"a\" {\n backend = \"s3\"\n config = { bucket = \"a\", key = \"a\", region = \"eu-west-1\" }\n}",
        "data \"aws_kms_secrets\" \"a\" {\n secret {\n name = \"a\"\n payload = \"a\"\n }\n}\nresource \"aws_subnet\" \"b\" {\n vpc_id = one(data.aws_kms_secrets.a.secret).key_id\n}",
        "resource \"aws_vpc\" \"b\" { provider = elsewhere }",
        "output \"a\" { value = { dev = 1 }[terraform.workspace] }",
        "output \"a\" { value = regex(\"^real\", aws_vpc.a.dhcp_options_id) }",
        &subnets("fileexists(\"~/.ssh/a\") ? 2 : 0"),
    ] {
        graded(code).has("parts.c", "error", "");
    }
}

#[test]
fn common_extras_apply() {
    let extras = r#"
        data "http" "me" { url = "http://127.0.0.1:1/" }
        data "tls_certificate" "ci" { url = "https://127.0.0.1:1/" }
        resource "time_sleep" "a" { create_duration = "1h" }
        resource "aws_acm_certificate" "a" {
          domain_name               = "a.example"
          subject_alternative_names = ["b.example"]
        }
        resource "aws_subnet" "a" {
          for_each   = { for it in aws_acm_certificate.a.domain_validation_options : it.domain_name => it }
          vpc_id     = aws_vpc.a.id
          cidr_block = "${chomp(data.http.me.response_body)}/32"
          tags       = { print = data.tls_certificate.ci.certificates[0].sha1_fingerprint }
        }"#;
    graded(extras).passes();
}

#[test]
fn a_refused_line_does_not_show_its_secret_and_a_stray_state_does_not_excuse_it() {
    let world = world(&[
        ("main.tf", &format!("{VPC}variable \"db_password\" {{}}")),
        ("terraform.tfvars", "db_password = \"canary\" oops"),
        (
            "errored.tfstate",
            r#"{"version": 4, "terraform_version": "1.9.5", "serial": 1, "lineage": "a", "resources": []}"#,
        ),
    ]);
    let report = grade(&world)
        .fails("net.c", "terraform.tfvars:1")
        .0
        .to_string();
    assert!(
        report.contains("db_password = (sensitive)") && !report.contains("canary"),
        "{report}"
    );
}

#[test]
fn a_guessed_address_does_not_excuse_another_port() {
    let world = World::solved_lab("aws-network");
    world
        .trust_the_work()
        .write("variables.tf", "variable \"my_ip\" {}")
        .replace("bastion.tf", "\"198.51.100.7/32\"", "var.my_ip")
        .replace("bastion.tf", "= 22", "= 2222");
    world
        .check(&["--lab", "aws-network"])
        .misses(&["bastion"])
        .fails("bastion.ssh", "port 22");
}

#[test]
fn all_verdicts_come_from_one_root_module() {
    let other = format!("{}{}", VPC.replace("10.1", "10.2"), subnets("2"));
    let world = world(&[("a/main.tf", VPC), ("b/main.tf", &other)]);
    grade(&world).misses(&["parts"]);
    world.write("c/main.tf", format!("{VPC}{}", subnets("2")));
    assert_adapted(grade(&world).passes(), &["c/ was taken"]);
    world
        .check(&["--lab", &world.lab(LAB), "--step", "parts"])
        .passes();
    for number in 0..8 {
        world.write(&format!("a{number}/main.tf"), VPC);
    }
    grade(&world).has("net.c", "error", "more than 8 ways");
}

#[test]
fn a_message_has_addresses_and_lines_and_no_made_up_id() {
    let module = format!("\n{VPC}{}", subnets("1"));
    let world = world(&[
        (
            "main.tf",
            "module \"m\" {\n source = \"./m\"\n for_each = toset([\"x\"])\n}",
        ),
        ("m/net.tf", &module),
    ]);
    let lab = world.lab(
        r#"build = {}
        functions.subnet.gives = 'resources("aws_subnet")[0]'
        step.s.title = "S"
        step.s.check.id = { title = "C", expect = { that = 'subnet().vpc_id == ""', otherwise = "It is in ${subnet().vpc_id}, as ${subnet().arn}." } }
        step.s.check.back = { title = "C", expect = 'referrers(referents(subnet(), "*")[0], "aws_subnet") == []' }"#,
    );
    let graded = world.check(&["--lab", &lab]);
    graded
        .fails(
            "s.id",
            r#"module.m["x"].aws_subnet.a[0].vpc_id in m/net.tf:3: found module.m["x"].aws_vpc.a,"#,
        )
        .fails("s.back", r#"[module.m["x"].aws_subnet.a[0] (m/net.tf:3)]"#);
    assert!(
        !regex::regex!("[0-9a-f]{17}").is_match(&graded.0.to_string()),
        "{}",
        graded.0
    );
    let annotations = world.says(
        1,
        &["check", "../work", "--lab", &lab, "--format", "github"],
    );
    assert_holds(&annotations, &["file=m/net.tf,line=3,"]);
}

#[test]
fn the_built_in_labs_apply_once_on_either_engine() {
    for (lab, engine) in [
        ("aws-network", TERRAFORM),
        ("azure-vm", TERRAFORM),
        ("azure-vm", TOFU),
    ] {
        let world = World::solved_lab(lab).graded_by(engine);
        world
            .trust_the_work()
            .check(&["--lab", lab, "--trace", "trace"])
            .passes();
        let trace = world
            .shell("cat trace/build*/*.txt trace/build*.txt 2>/dev/null || true")
            .output()
            .unwrap();
        let trace = String::from_utf8(trace.stdout).unwrap();
        assert_eq!(trace.matches("Apply complete").count(), 1, "{trace}");
    }
}

#[test]
fn the_page_draws_the_network_marks_what_fails_and_keeps_names_as_text() {
    let world = World::solved_lab("aws-network");
    world.trust_the_work().remove("nat.tf").write(
        "odd.tf",
        "resource \"aws_subnet\" \"odd\" {\n for_each = toset([\"<script>\"])\n vpc_id = aws_vpc.main.id\n availability_zone = each.key\n}",
    );
    let page = world.says(
        1,
        &[
            "check",
            "../work",
            "--lab",
            "aws-network",
            "--format",
            "html",
        ],
    );
    let boxes = regex::regex!(r#"<g( class="failed")? [^>]*><title>([^<]*)"#).captures_iter(&page);
    let boxes = Vec::from_iter(boxes.map(|it| it[2].to_owned()));
    assert_holds(
        &boxes.join(" "),
        &[
            "aws_vpc.main",
            "aws_instance.bastion",
            "aws_route_table.public",
            "odd[&quot;",
        ],
    );
    let marked = regex::regex!(r#"<g class="failed" [^>]*><title>aws_subnet\.(private|public)"#);
    assert_eq!(
        Vec::from_iter(marked.captures_iter(&page).map(|it| it[1].to_owned())),
        ["private"; 2]
    );
    assert!(
        page.contains("&lt;script&gt;")
            && !page.contains("<script>")
            && page.matches("url(#head)").count() == 9,
        "{page}"
    );
}

#[test]
fn an_upload_is_graded_as_a_whole_repository() {
    let code = format!(
        "{VPC}{}output \"a\" {{ value = file(\"../a.txt\") }}",
        subnets("2")
    );
    let upload = zip([
        ("r-main/net/main.tf", &*code),
        ("r-main/first/a.tf", "provider \"aws\" {}"),
        ("r-main/first/b.tf", ""),
        ("r-main/a.txt", ""),
    ]);
    let world = World::empty();
    world.trust_the_work().put("work.zip", upload);
    let said = world.says(0, &["check", "work.zip", "--lab", &world.lab(LAB)]);
    assert!(
        said.contains("net/ was taken") && !said.contains("not handed in"),
        "{said}"
    );
}

#[test]
fn a_repository_that_earns_nothing_is_not_taken_for_another_lab_s_by_its_usual_files() {
    let world = World::empty();
    for name in [
        ".gitignore",
        ".terraform.lock.hcl",
        "backend.tf",
        "bootstrap/main.tf",
    ] {
        world.write(name, "");
    }
    world.write("main.tf", "resource \"aws_s3_bucket\" \"a\" {}");
    world
        .check(&["--unwrap", "--lab", "aws-network"])
        .fails("vpc.gateway", "no VPC");
    world
        .check(&["--unwrap", "--lab", "azure-vm"])
        .fails("network.parts", "no virtual network");
    world.write("main.tf", "resource \"terraform_data\" \"a\" {}");
    world.check(&["--unwrap", "--lab", "aws-network"]).has(
        "vpc.gateway",
        "error",
        "work for the lab state-hygiene",
    );
}

#[test]
fn mistakes_in_functions_are_found_where_they_stand() {
    let world = World::empty();
    let lab = world.lab(
        r#"functions.a = { params = "x", gives = 'a(x) + y' }
        functions.length.gives = '1'
        step.s = { title = "S", check.c = { title = "C", expect = ['a() == 1', 'cloud::machines() == []', 'aws::is_pubic(1)'] } }"#,
    );
    assert_holds(
        &world.says(2, &["lint", &lab]),
        &[
            "unknown function `a`",
            "unknown name `y`",
            "`length` is a function of the language",
            "`a(x)` takes 1 argument",
            "`cloud::machines` is for the checks of a lab that has a [build] table",
            "aws::is_public",
        ],
    );
}

#[test]
fn an_edition_has_only_the_functions_that_visible_checks_call() {
    let world = World::empty();
    let library = "functions.inner.gives = 'file(\"lab:a.txt\")'\nfunctions.open.gives = 'own::inner()'\nfunctions.secret.gives = '\"canary\"'";
    world
        .settings("")
        .put("checks/functions/own.toml", library)
        .put("labs/a/a.txt", "a")
        .put(
            "labs/a/lab.toml",
            r#"format = 1
            title = "A"
            functions = { shown.gives = 'own::open()', kept.gives = '"canary${own::secret()}"' }
            step.s.title = "S"
            step.s.check.a = { title = "C", expect = 'shown() == file("a.txt")' }
            step.s.check.b = { title = "C", hidden = true, expect = 'kept() == ""' }"#,
        );
    world
        .write("a.txt", "a")
        .says(0, &["publish", "--output", "../edition"]);
    assert!(
        !world
            .shell("grep -r canary ../edition")
            .status()
            .unwrap()
            .success()
    );
    world
        .check(&["--config", "../edition/grader.toml", "--lab", "a"])
        .passes();
}
