//! Remote modules: fetched by `setup` from a registry on loopback and a repository on disk, and served from there.

use std::os::unix::fs::symlink;

use crate::micromamba::FileServer;
use crate::support::{ENGINES, TOFU, World, assert_holds, cache, printed, search_path, zip};

const CALL: &str =
    "\nmodule \"net\" {\n source = \"modules.test/acme/net/aws\"\n version = \"~> 1.0\"\n}\n";

/// Its one module calls another, which lies in this repository.
fn registry(repository: &str) -> FileServer {
    let code = format!("module \"inner\" {{ source = \"git::file://{repository}//part?ref=v2\" }}");
    FileServer::new(move |path| match path.strip_prefix("/acme/net/aws/")? {
        "versions" => Some(
            br#"{"modules": [{"versions": [{"version": "1.2.0"}, {"version": "1.3.0"}]}]}"#.into(),
        ),
        "1.2.0/download" => Some(br#"{"location": "./net.zip"}"#.into()),
        "1.2.0/net.zip" => Some(zip([("main.tf", &code)])),
        _ => None,
    })
}

#[test]
fn setup_fills_the_mirror_publish_passes_it_on_and_grading_takes_from_it() {
    let world = World::empty().graded_by(TOFU);
    world.put("repository/part/main.tf", "resource \"aws_vpc\" \"a\" {}");
    let commit = "cd repository; git init -q; git add .; git -c user.name=T -c user.email=t@test commit -qm A; git tag v2";
    assert!(world.shell(commit).status().unwrap().success());
    let server = registry(&world.beside("home/repository").display().to_string());
    let lab = r#"format = 1
        title = "A"
        providers = "aws"
        modules."modules.test/acme/net/aws" = "1.2.0"
        build.root = "aws_vpc"
        step.s.title = "S"
        step.s.check.built = { title = "C", expect = 'declaration(one(resources("aws_vpc"))).line == 2' }
        step.s.check.run = { title = "C", do = { plan = [] }, expect = 'config(".")[0].attrs.version == "~> 1.0"' }"#;
    world
        .settings("lab = 'a'")
        .trust_the_work()
        .put("labs/a/lab.toml", lab)
        .put(
            "cli.tfrc",
            format!(
                "host \"modules.test\" {{ services = {{ \"modules.v1\" = \"{}/\" }} }}",
                server.url
            ),
        )
        .write("main.tf", CALL);
    let own_cache = world.beside("cache");
    std::fs::create_dir(&own_cache).unwrap();
    for entry in cache()
        .read_dir()
        .unwrap()
        .flatten()
        .filter(|it| it.path().is_dir())
    {
        symlink(entry.path(), own_cache.join(entry.file_name())).unwrap();
    }
    let as_author = |args: &[&str], exit| {
        let mut grader = world.grader();
        grader
            .env("IAC_GRADER_CACHE_DIR", &own_cache)
            .env("PATH", search_path());
        let output = grader
            .env("TF_CLI_CONFIG_FILE", world.beside("home/cli.tfrc"))
            .args(args)
            .output()
            .unwrap();
        assert_eq!(output.status.code(), Some(exit), "{}", printed(&output));
        printed(&output)
    };

    let missing =
        "not in the course's mirror, and grading has no network: modules.test/acme/net/aws ~> 1.0.";
    world
        .check(&[])
        .has("s.built", "error", missing)
        .has("s.run", "error", missing);
    assert_holds(
        &as_author(&["publish", "--output", "../edition"], 3),
        &["lacks the module modules.test/acme/net/aws 1.2.0"],
    );
    as_author(&["setup"], 0);
    let requests = server.requests().len();
    as_author(&["setup"], 0);
    as_author(&["publish", "--output", "../edition"], 0);

    for engine in ENGINES {
        let graded = world.check(&["--config", "../edition/grader.toml", "--engine", engine]);
        assert_holds(
            &graded.passes().0["adaptations"].to_string(),
            &["in version 1.2.0", "in version v2"],
        );
    }
    world.replace("main.tf", "~> 1.0", "1.3.0");
    world
        .check(&["--config", "../edition/grader.toml"])
        .has("s.built", "error", "net/aws 1.3.0");
    assert_eq!(server.requests().len(), requests);
}
