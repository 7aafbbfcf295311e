use proptest::prelude::*;
use proptest::sample::select;

use super::*;
use crate::testing::{Fixture, seeded};

const PATHS: [&str; 9] = [
    "a.tfstate",
    "a.tfstate.backup",
    "old/a.tfstate",
    ".terraform/providers/x",
    ".terraform.lock.hcl",
    "main.tf",
    "app/main.tf",
    "app/deep/main.tf",
    "with space/#x",
];

/// Real Git, in a repository of its own.
struct Git(Fixture);

impl Git {
    fn new() -> Self {
        let git = Self(Fixture::new(&[]));
        git.run(&["init", "--quiet", "--template="]);
        git
    }

    fn run(&self, args: &[&str]) -> String {
        let env = [("GIT_CONFIG_NOSYSTEM", "1")];
        let git = duct::cmd(crate::testing::git_program(), args)
            .dir(self.0.path())
            .full_env(env)
            .stdout_capture()
            .unchecked();
        let output = git.run().unwrap();
        assert!(matches!(output.status.code(), Some(0 | 1)));
        String::from_utf8(output.stdout).unwrap()
    }

    fn assert_agrees(&self, text: &str) {
        self.0.write(".gitignore", text);
        let theirs = self.run(&[&["check-ignore"], &PATHS[..]].concat());
        let rules = Gitignore::parse(text.as_bytes());
        let ours: Vec<&str> = PATHS
            .into_iter()
            .filter(|path| rules.ignores(path).unwrap())
            .collect();
        assert_eq!(ours, theirs.lines().collect::<Vec<_>>(), "{text:?}");
    }
}

#[test]
fn agrees_with_git_where_plain_libgit2_does_not() {
    let git = Git::new();
    for text in [
        "*\n!*.tf\n",
        "app/*\n!main.tf\n",
        "*.tf\t\n*.hcl\x0c\n",
        "a\n\rmain.tf\n",
        ".terraform\\\n*.tf\n",
        "a\0b\nmain.tf\n",
        "*.tfstate\n!//\n",
        "\u{feff}*.tf\r\n*/\r\n",
    ] {
        git.assert_agrees(text);
    }
}

fn rule() -> impl Strategy<Value = String> {
    let one_of = |choices: &'static str| select(Vec::from_iter(choices.split('|')));
    let start = one_of("|||!|!|/|!/|**/|#| |\\!|\r");
    let part = one_of(
        "*|*|**|app|old|deep|main.tf|*.tf|*.tfstate|*.tfstate.*|a.tfstate*|.terraform|.terraform*|\
         .*|m?in.tf|[a-m]*|[!a]*|*.{tf,hcl}|with space|with\\ space|\\#x|MAIN.TF||[",
    );
    let end = one_of("||||/|/|/*|/**| |\\ |\t|\r|\\|\0x| # note");
    (start, prop::collection::vec(part, 1..3), end)
        .prop_map(|(start, parts, end)| format!("{start}{}{end}", parts.join("/")))
}

#[test]
fn agrees_with_git_on_generated_files() {
    let git = Git::new();
    proptest!(seeded(600), |(rules in prop::collection::vec(rule(), 1..7))| git.assert_agrees(&rules.join("\n")));
}

#[test]
fn the_deciding_rule_is_the_last_that_changes_the_verdict() {
    let rules = Gitignore::parse(b"# states\n*.tf\n!main.tf\n\napp/\n*.md\n");
    let line = |path| rules.deciding_rule(path).unwrap().map(|rule| rule.line);
    assert_eq!(
        [
            line("a.tf"),
            line("main.tf"),
            line("app/main.tf"),
            line("other")
        ],
        [Some(2), Some(3), Some(5), None]
    );
}

#[test]
fn a_file_that_git_would_not_read_says_why() {
    let fixture = Fixture::new(&[("rules", "*.tf")]);
    let ask = || fixture.failure(r#"gitignored("a.tf")"#);
    assert_eq!(ask(), ".gitignore does not exist.");
    fixture.write(".gitignore", b"\xff\xfe*\0.\0t\0f\0");
    assert!(ask().contains("UTF-16"));
    std::fs::remove_file(fixture.path().join(".gitignore")).unwrap();
    std::os::unix::fs::symlink("rules", fixture.path().join(".gitignore")).unwrap();
    assert!(ask().contains("is a link"));
}
