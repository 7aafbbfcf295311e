//! The learner's loop as it looks in a real terminal, 80 columns wide.

use std::io::{Read, Write};
use std::sync::{Arc, Mutex};

use pty_process::blocking::{Command, Pty};

use crate::support::{World, assert_holds, binary_of, wait_until};

struct Terminal {
    pty: Arc<Pty>,
    screen: Arc<Mutex<vt100::Parser>>,
    shell: std::process::Child,
}

impl Terminal {
    /// An interactive shell in the world's home folder.
    fn open(world: &World, locale: &str) -> Self {
        let (pty, pts) = pty_process::blocking::open().unwrap();
        pty.resize(pty_process::Size::new(40, 80)).unwrap();
        let like = world.shell("");
        let shell = Command::new("/bin/sh")
            .env_clear()
            .envs(
                like.get_envs()
                    .filter_map(|(name, value)| Some((name, value?))),
            )
            .envs([("TERM", "xterm"), ("PS1", "$ "), ("LANG", locale)])
            .current_dir(world.beside("home"))
            .spawn(pts)
            .unwrap();
        let screen = vt100::Parser::new(40.try_into().unwrap(), 80.try_into().unwrap(), 0);
        let (pty, screen) = (Arc::new(pty), Arc::new(Mutex::new(screen)));
        let (from, to) = (Arc::clone(&pty), Arc::clone(&screen));
        std::thread::spawn(move || {
            let mut bytes = [0; 4096];
            while let Ok(length @ 1..) = (&*from).read(&mut bytes) {
                to.lock().unwrap().process(&bytes[..length]);
            }
        });
        Self { pty, screen, shell }
    }

    fn text(&self) -> String {
        self.screen.lock().unwrap().screen().contents()
    }

    fn press(&self, keys: &str) -> &Self {
        (&*self.pty).write_all(keys.as_bytes()).unwrap();
        self
    }

    fn shows(&self, words: &str) -> &Self {
        wait_until(&format!("the screen shows `{words}`"), || {
            self.text().contains(words)
        });
        self
    }

    /// Types a command on a cleared screen, and returns the screen once the command has ended.
    fn run(&self, command: &str) -> String {
        self.screen.lock().unwrap().process(b"\x1b[H\x1b[2J");
        self.press(&format!("{command}; echo exit=$?.\n"));
        let ended = regex::Regex::new(r"exit=\d+\.\n\$ $").unwrap();
        wait_until(&format!("`{command}` has ended"), || {
            ended.is_match(&self.text())
        });
        self.text()
    }

    /// Whether the terminal had to break a line, below the one that was typed.
    fn has_overflowed(&self) -> bool {
        (2..40).any(|row| self.screen.lock().unwrap().screen().row_wrapped(row))
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", self.text());
        }
        let _ = self.shell.kill();
        let _ = self.shell.wait();
    }
}

#[test]
fn a_learner_starts_asks_for_hints_and_watches_a_step_pass() {
    let (world, solved) = (World::empty(), World::solved());
    let terminal = Terminal::open(&world, "C");
    assert_holds(
        &terminal.run("iac-grader start iac-state lab"),
        &["iac-state is ready in lab", "exit=0"],
    );
    assert_holds(
        &terminal.run("cd lab; iac-grader task"),
        &["Write a `main.tf`"],
    );
    let first = terminal.run("iac-grader hint");
    assert!(
        first.contains("Hint 1") && !first.contains("Hint 2"),
        "{first}"
    );

    terminal
        .press("iac-grader watch\n")
        .shows("0 of 7 steps done")
        .shows("q: quit");
    terminal.press("h").shows("Hint 2");
    let save = |name: &str, text: &str| {
        world.put("saving", text).put(&format!("lab/{name}"), "");
        std::fs::rename(
            world.beside("home/saving"),
            world.beside("home/lab").join(name),
        )
        .unwrap();
    };
    let server = format!(
        "out/server-{}.txt",
        solved.attribute("backup/terraform.tfstate", "server", "hex")
    );
    ["backup/terraform.tfstate", &server]
        .iter()
        .for_each(|name| save(name, &solved.read(name)));
    save(
        "anatomy.txt",
        &solved.read("anatomy.txt").replace("serial=", "serial=9"),
    );
    terminal.shows("Read the serial from the copy");
    save("anatomy.txt", &solved.read("anatomy.txt"));
    terminal
        .shows("1 of 7 steps done")
        .shows("only the state says")
        .shows("Press n to go on")
        .press("n")
        .shows("· lost-state: ")
        .shows("`tofu plan`");
    assert!(!terminal.has_overflowed());

    // Typing shows again afterwards.
    terminal.press("q").shows("$ ");
    assert_holds(
        &terminal.run("cd backup; iac-grader labs | grep -A 6 ^iac-state"),
        &["iac-grader labs", "1 of 7 steps done  ~/lab"],
    );
    world.assert_nothing_left();
}

#[test]
fn watch_waits_for_a_running_apply_and_ends_with_the_lab() {
    let world = World::empty();
    let lab = world.lab(r#"step.s = { title = "S", check.c = { title = "C", expect = 'state("terraform.tfstate").outputs.done' } }"#);
    world.write("main.tf", r#"output "done" { value = true }"#);
    // At its prompt, an apply holds the lock.
    let learner = Terminal::open(&world, "C");
    let engine = binary_of(crate::support::TOFU_1_9);
    learner
        .press(&format!("cd ../work; {} apply\n", engine.display()))
        .shows("Enter a value");

    let watcher = Terminal::open(&world, "C");
    watcher
        .press(&format!(
            "iac-grader watch ../work --lab {lab}; echo exit=$?\n"
        ))
        .shows("An engine is working on");
    learner.press("yes\n").shows("Apply complete");
    watcher.shows("Every step passes.").shows("exit=0");
}

#[test]
fn watch_lists_the_steps_goes_between_them_and_tells_unfinished_from_wrong() {
    let world = World::empty();
    let lab = world.lab(
        r#"
        [step.one]
        title = "One"
        lesson = "First lesson."
        task = "First task."
        started = 'fileexists("begun")'
        check.c = { title = "C", expect = 'file("one") == "1"' }
        [step.two]
        title = "Two"
        task = "Second task."
        started = 'false'
        check.c = { title = "C", expect = 'false' }"#,
    );
    let terminal = Terminal::open(&world, "C");
    terminal
        .press(&format!("iac-grader watch ../work --lab {lab}\n"))
        .shows("First lesson.");
    terminal.press("n").shows("Second task.");
    terminal.press("l").shows("> · to do    two");
    terminal.press("p").shows("> · to do    one");
    terminal.press("l").shows("First task.");

    world.write("begun", "");
    terminal.shows("… begun");
    assert!(!terminal.text().contains('✗'));
    world.write("one", "wrong");
    terminal.shows("✗ one: ");
    terminal.press("t").shows("First lesson.");
}

#[test]
fn half_an_escape_sequence_does_not_stop_watch() {
    let world = World::empty();
    let lab = world.lab_of_checks(
        r#"[check.c]
expect = 'fileexists("done")'"#,
    );
    let terminal = Terminal::open(&world, "C");
    terminal
        .press(&format!("iac-grader watch ../work --lab {lab}\n"))
        .shows("q: quit");
    // The key is read while the first change is graded, if not before.
    terminal.press("\x1b[");
    world.write("dome", "");
    terminal.shows("The nearest is dome");
    world.write("done", "");
    terminal.shows("Every step passes.");
}

#[test]
fn each_language_follows_the_locale_and_fits_80_columns() {
    let world = World::solved();
    world
        .replace("anatomy.txt", "serial=", "serial=9")
        .remove(".gitignore");
    for (locale, words) in [
        ("en_GB.UTF-8", ["failed", "to do"]),
        ("ja_JP.UTF-8", ["不合格", "未着手"]),
        ("fr_CA.UTF-8", ["échec", "à faire"]),
    ] {
        let terminal = Terminal::open(&world, locale);
        assert_holds(&terminal.run("iac-grader check ../work"), &words);
        assert!(!terminal.has_overflowed());

        let parser = terminal.screen.lock().unwrap();
        let column_of = |id: &str| {
            let starts = |column: &u16| {
                parser
                    .screen()
                    .rows(*column, 80)
                    .any(|row| row.starts_with(id))
            };
            (0..80).find(starts).unwrap()
        };
        assert_eq!(
            [column_of("anatomy  "), column_of("gitignore  ")],
            [column_of("lock  "); 2]
        );
    }
}

#[test]
fn watch_ends_on_ctrl_c_and_when_its_terminal_closes() {
    let world = World::empty();
    let terminal = Terminal::open(&world, "C");
    terminal
        .press("iac-grader watch ../work\n")
        .shows("q: quit");
    terminal.press("\x03").shows("$ ");
    assert_holds(&terminal.run("stty -a"), &[" icanon", " echo "]);

    let (pty, pts) = pty_process::blocking::open().unwrap();
    let grader = world.grader();
    let mut watcher = Command::new(grader.get_program())
        .env_clear()
        .envs(
            grader
                .get_envs()
                .filter_map(|(name, value)| Some((name, value?))),
        )
        .args(["watch".as_ref(), world.work().as_os_str()])
        .spawn(pts)
        .unwrap();
    let mut screen = Vec::new();
    while !String::from_utf8_lossy(&screen).contains("q: quit") {
        let mut bytes = [0; 4096];
        let length = (&pty).read(&mut bytes).unwrap();
        screen.extend(&bytes[..length]);
    }
    drop(pty);
    wait_until("watch has ended", || watcher.try_wait().unwrap().is_some());
}

#[test]
#[cfg(not(portable))]
fn in_a_lab_s_shell_ctrl_c_ends_only_the_command_and_grading_works() {
    let world = World::empty().graded_by(crate::support::TOFU);
    world.says_to(0, "demo --lab remote-state --mistake none --keep ../work");
    let terminal = Terminal::open(&world, "C.UTF-8");
    terminal.press("cd ../work; iac-grader shell . --lab remote-state; echo left=$?\n");
    terminal.shows("no other address").shows("(remote-state) ");
    terminal.press("sh -c 'echo started=$$; exec cat'\n");
    wait_until("the command runs", || {
        regex::regex!("started=[0-9]").is_match(&terminal.text())
    });
    terminal.press("\x03").shows("^C");
    terminal.press("aws s3 ls\n").shows(" lab-state");
    terminal
        .press("iac-grader check . --lab remote-state --step lock\n")
        .shows("1 of 1 point");
    terminal.press("exit 5\n").shows("left=5");
    assert_holds(&terminal.run("echo back"), &["back\nexit=0."]);
}
