//! The first page of `--help`, with the commands grouped by who uses them.

use clap::Command;

const GROUPS: [(&str, &[&str]); 4] = [
    (
        "For learners",
        &[
            "labs", "start", "shell", "task", "hint", "watch", "check", "solution", "reset",
            "pack", "handout",
        ],
    ),
    (
        "For instructors, who also use check",
        &["batch", "merge", "mark", "gradebook"],
    ),
    (
        "For course authors",
        &["new", "lint", "verify", "eval", "publish", "schema"],
    ),
    (
        "For setting up",
        &["demo", "setup", "doctor", "completions"],
    ),
];

/// clap has headings for options only, so the list of commands goes into the page's template.
pub fn grouped(command: Command) -> Command {
    let (heading, literal) = (
        command.get_styles().get_header(),
        command.get_styles().get_literal(),
    );
    let mut page = "{about-with-newline}\n{usage-heading} {usage}\n".to_owned();
    // Scripts read the commands from this heading to the next empty line.
    page += &format!("\n{heading}Commands:{heading:#}\n");
    for (title, names) in GROUPS {
        page += &format!(" {heading}{title}{heading:#}\n");
        for name in names {
            let about = command.find_subcommand(name).and_then(Command::get_about);
            let about = about.map(ToString::to_string).unwrap_or_default();
            let padding = " ".repeat(13 - name.len());
            page += &format!("  {literal}{name}{literal:#}{padding}{about}\n");
        }
    }
    page += &format!("\n{heading}Options:{heading:#}\n{{options}}{{after-help}}");
    command.help_template(page)
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn every_command_is_in_one_group() {
        let command = crate::cli::Cli::command();
        let mut all = Vec::from_iter(command.get_subcommands().map(Command::get_name));
        let mut grouped = GROUPS.map(|(_, names)| names).concat();
        all.sort_unstable();
        grouped.sort_unstable();
        assert_eq!(grouped, all);
    }
}
