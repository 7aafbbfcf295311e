//! The commands in the built-in labs' hints, pasted from the screen as a learner would.

use crate::support::{TERRAFORM, TOFU, TOFU_1_9, World, assert_holds, printed};

/// No built-in step has more.
const MOST_HINTS: usize = 3;

struct Learner {
    world: World,
    /// The lines that `start` printed to give a shell the engine and its provider mirror.
    exports: String,
    /// Whether it told them to work in `iac-grader shell`.
    uses_shell: bool,
}

impl Learner {
    fn starts(lab: &str, engine: &'static str) -> Self {
        let world = World::empty().graded_by(engine);
        world.put(".gitconfig", "[user]\nname = Learner\nemail = l@test\n");
        let said = world.says(0, &["start", lab, "../work"]);
        let exports = said.lines().filter(|it| it.trim().starts_with("export "));
        let exports = Vec::from_iter(exports).join("\n");
        let uses_shell = said.contains("iac-grader shell");
        Self {
            world,
            exports,
            uses_shell,
        }
    }

    fn types(&self, commands: &str) -> String {
        let script = format!("set +e; cd ../work\n{}\n{commands}", self.exports);
        let mut shell = self.world.shell(&script);
        shell.env("CHECKPOINT_DISABLE", "1");
        printed(&shell.output().unwrap())
    }

    /// Blocks of code are the only lines that are coloured from their first column.
    fn code_in_hints(&self, step: usize, language: &str) -> String {
        let hint = format!("CLICOLOR_FORCE=1 iac-grader hint {step} --lang {language}");
        let screen = self.types(&hint);
        let code = screen.lines().filter_map(|it| it.strip_prefix("\x1b[36m"));
        Vec::from_iter(code.map(|line| line.trim_end_matches("\x1b[0m"))).join("\n")
    }

    /// Asks for every hint, and runs the commands in them. Those are the same in every language.
    fn pastes_hints(&self, step: usize) -> String {
        self.types(&format!("iac-grader hint {step}\n").repeat(MOST_HINTS));
        let code = self.code_in_hints(step, "en");
        assert!(!code.is_empty(), "step {step} has no command");
        for language in ["ja", "fr"] {
            assert_eq!(self.code_in_hints(step, language), code);
        }
        assert!(code.lines().all(|line| line.len() <= 80), "{code}");
        if !self.uses_shell {
            return self.types(&code);
        }
        // With job control, as on a terminal.
        self.world.put("pasted", format!("set -m\n{code}\n"));
        self.types("iac-grader shell <~/pasted")
    }
}

fn hints_solve(lab: &str, steps: usize, engine: &'static str) {
    let learner = Learner::starts(lab, engine);
    assert!(learner.uses_shell || learner.exports.contains("-plugin-dir="));
    for step in 1..=steps {
        if learner.uses_shell {
            let before = learner.world.check(&["--step", &step.to_string()]);
            assert_eq!(before.0["steps"][0]["started"], false);
        }
        let screen = learner.pastes_hints(step);
        let (exit, report) = learner
            .world
            .run(&["check", "../work", "--step", &step.to_string()]);
        assert_eq!(exit, 0, "{screen}\n{report}");
    }
    let report = learner.world.says(0, &["check", "../work"]);
    assert_holds(&report, &[&format!("{steps} of {steps} points.")]);
}

#[test]
fn they_solve_the_labs_on_the_language() {
    hints_solve("first-steps", 5, TOFU);
    hints_solve("modules", 4, TOFU_1_9);
    hints_solve("testing", 5, TERRAFORM);
    hints_solve("language", 7, TOFU);
}

#[test]
fn they_solve_iac_state() {
    hints_solve("iac-state", 7, TOFU);
}

#[test]
fn they_solve_plan_drift() {
    hints_solve("plan-drift", 5, TERRAFORM);
}

#[test]
fn they_solve_workspaces() {
    hints_solve("workspaces", 5, TOFU_1_9);
}

#[test]
fn they_solve_state_refactor_with_either_form_of_the_removed_block() {
    hints_solve("state-refactor", 5, TOFU_1_9);
    hints_solve("state-refactor", 5, TERRAFORM);
}

#[test]
fn they_solve_state_hygiene() {
    hints_solve("state-hygiene", 5, TOFU);
}

#[test]
#[cfg(not(portable))]
fn they_solve_remote_state_in_its_shell() {
    hints_solve("remote-state", 5, TERRAFORM);
}

#[test]
fn they_solve_the_cloud_labs_in_their_shells() {
    hints_solve("aws-network", 6, TOFU);
    hints_solve("azure-vm", 6, TERRAFORM);
    hints_solve("google-web", 5, TOFU);
}

#[test]
fn they_take_keys_out_of_a_commit_that_is_not_the_last() {
    let learner = Learner::starts("state-hygiene", TOFU);
    learner.types("git add backend.tf; git commit -m 'Add the draft'");
    for step in 1..=5 {
        learner.pastes_hints(step);
    }
    learner.world.check(&[]).passes();
}

#[test]
fn those_of_mini_plan_show_a_case_and_a_failure_names_the_one_that_was_graded() {
    let learner = Learner::starts("mini-plan", TOFU);
    for step in 1..=5 {
        assert_holds(&learner.pastes_hints(step), &["Input", "Your outcome"]);
    }
    let report = learner.world.check(&["--step", "plan-actions"]);
    let failure = report.check("plan-actions.plan");
    let command = failure["hint"].as_str().unwrap().split('`').nth(1).unwrap();
    let drawn_name = regex::Regex::new(r"[g-z][0-9a-f]{6}").unwrap();
    let name = drawn_name.find(failure["message"].as_str().unwrap());
    assert_holds(
        &learner.types(command),
        &[name.unwrap().as_str(), "`actions` should be"],
    );
}
