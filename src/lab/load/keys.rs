//! Every key of the check language, with the words that an editor shows for it.

use super::verb::{ACTIONS, EXPECTATIONS};
use crate::document::schema::Form::{
    Any, Bool, Choice, List, Named, OneOrMany, Table, Text, Whole,
};
use crate::document::schema::{Form, Key, Keys, TEXTS, optional, required};

pub const LAB: Keys = &[&[
    required("format", Whole, "The version of this language: 1."),
    required("title", Text, "The lab's title."),
    optional("texts", Text, "A Markdown file beside this one, with the lab's lessons, tasks, hints and takeaways."),
    optional("goal", Text, "What the learner can do afterwards, in Markdown."),
    optional("why", Text, "Why that matters, in Markdown."),
    optional("assumes", Text, "What the learner must know and have, in Markdown."),
    optional("level", Choice(&["beginner", "intermediate", "advanced"]), "Whom the lab is for."),
    optional("minutes", Whole, "Roughly how long it takes."),
    optional("objectives", Named(&TEXTS), "By the name of an exam, those of its objectives that the lab covers."),
    optional("order", Whole, "Its place among the labs beside it. Lower numbers are taught first."),
    optional("workdir", Text, "The absolute path where learners work."),
    optional("files", TEXTS, "The files and folders by which the work is recognised in an upload. By default, those that the checks read."),
    optional("fixed_names", TEXTS, "Resources and modules, as `TYPE.NAME` or `module.NAME`, that the task prescribes and `verify` is not to rename or move. `*` stands for any text."),
    optional("attachments", TEXTS, "Files and folders beside this one that `publish` is to include, though nothing reads them."),
    optional("providers", TEXTS, "The providers that the lab uses. Each is pinned in the settings, or has a pack for the stand-in."),
    optional("modules", Named(&TEXTS), "The remote modules that the work may call: each source, with its versions or Git references."),
    optional("build", Table(BUILD), "Has the work applied once, as it arrives, for `resources` and its like to look at."),
    optional("oldest_engine", Text, "The first release of either engine that can do the lab, such as `1.7`."),
    optional("tools", TEXTS, "The programs that `exec` commands may call."),
    optional("service", Named(&Table(SERVICE)), "Servers that checks and `shell` can talk to, by name."),
    optional("limits", Table(LAB_LIMITS), "What each command needs, if that is more than the settings give."),
    optional("facts", Named(&Text), "Named expressions about the directory as submitted."),
    optional("functions", Named(&Table(FUNCTION)), "Functions for its expressions, by name. Each can call those above it."),
    optional("variant", Named(&Text), "Expressions for values that differ between learners, from `learner.id`, `learner.number` and `learner.hex`."),
    optional("at_start", Named(&Text), "Expressions about the starter as it was made for this learner. Checks see them as `at_start.NAME`."),
    optional("unique", Named(&Text), "Expressions whose values differ for every learner, such as a lineage. `batch` lists who shares one."),
    optional("reads_history", Bool, "Written by `publish`: hidden checks read the Git history, so `pack` takes it along."),
    optional("reads_hidden", TEXTS, "Written by `publish`: digests for the files that hidden checks read, so that `pack` keeps them."),
    optional("reads_modes", Bool, "Written by `publish`: hidden checks read the permissions of files, which `pack --git` would lose."),
    required("step", Named(&Table(STEP)), "The steps, by id, in the order of the report."),
    optional("rubric", Named(&Table(RUBRIC_ITEM)), "What a person marks with `iac-grader mark`, by id. Its points come on top of the steps'."),
]];

pub const RUBRIC_ITEM: Keys = &[&[
    required("title", Text, "What the marker looks for. Learners see it."),
    optional("points", Whole, "What it is worth. By default 1."),
]];

pub const BUILD: Keys = &[&[
    optional("root", TEXTS, "Types of resource. The root module is the one that declares the first of them that any does."),
    optional("given", Named(&Text), "By a variable's name, an expression for the value that it gets whatever the work says. Checks see them as `given.NAME`."),
    optional("variables", Named(&Any), "For a variable without a value, those to try, under a regular expression for its name."),
    optional("personal", Text, "A regular expression for the variables whose own value may be replaced, if it is empty or the engine refuses it."),
    optional("placeholder", Text, "A regular expression for the values that may be replaced in any variable, if the engine refuses them."),
    optional("files", Named(&Text), "For a file that was not handed in, its content, under a regular expression for its path."),
]];

pub const FUNCTIONS: Keys = &[&[
    optional("format", Whole, "The version of this language: 1."),
    optional("doc", Text, "What the library is for."),
    required("functions", Named(&Table(FUNCTION)), "The functions, by name. Each can call those above it."),
]];

pub const FUNCTION: Keys = &[&[
    optional("params", TEXTS, "The names of its parameters."),
    optional("doc", Text, "What it gives, for authors."),
    required("gives", Text, "An expression: its result."),
]];

pub const SERVICE: Keys = &[&[
    required("program", Text, "The server: a program that is pinned under [tools] in grader.toml."),
    optional("args", TEXTS, "Its arguments. It starts in a folder of its own."),
    required("port", Whole, "The port of 127.0.0.1 that it listens on."),
    optional("server_env", Named(&Text), "The server's environment."),
    optional("env", Named(&Text), "The variables that commands get."),
    optional("ready", CALL, "A command that succeeds once the server is ready. By default, an open port is enough."),
    optional("seed", List(&CALL), "Commands to run after each start."),
    optional("packed", Bool, "`pack` includes the files that the learner's server has kept."),
    optional("backend", Text, "The type of backend that it serves, such as `s3`. Such blocks then stay in force."),
]];

const CALL: Form = List(&Text);

pub const LAB_LIMITS: Keys = &[&[
    optional("memory", Text, "For one command and all that it starts, such as \"2 GiB\"."),
    optional("seconds", Whole, "For one command."),
]];

pub const STEP: Keys = &[&[
    required("title", Text, "The step's title."),
    optional("lesson", Text, "What the learner should know first, in Markdown."),
    optional("task", Text, "What the learner is to do, in Markdown."),
    optional("takeaway", Text, "Shown once the step passes, in Markdown: what happened, and why it matters."),
    optional("hints", TEXTS, "Hints, from the gentlest to the plainest, in Markdown."),
    optional("started", Text, "An expression: whether the learner has begun. It never affects the score."),
    optional("needs", TEXTS, "The steps that must pass first."),
    optional("points", Whole, "What the step is worth. By default the sum of its checks' points, or else 1."),
    optional("check", Named(&Table(CHECK)), "The checks, by id. All must pass, and a step needs at least one."),
    optional("hidden_checks", Whole, "Written by `publish`: how many checks it has left out."),
]];

pub const CHECK: Keys = &[
    ANY_CHECK,
    &[
        optional("from", Text, "The `step.check` whose files and names this one continues with."),
        optional("points", Whole, "The part of its step's points that this check earns by itself."),
        optional("hidden", Bool, "`publish` leaves it out, and learners' reports show only its title and status."),
        optional("use", Text, "The name of a library check."),
        WITH,
    ],
    PLACE,
];

pub const LIBRARY_CHECK: Keys = &[
    ANY_CHECK,
    &[
        optional("format", Whole, "The version of this language: 1."),
        optional("doc", Text, "What it checks and which names it binds, for authors."),
        optional("params", Named(&Table(PARAMETER)), "The parameters, by name."),
        optional("example", Table(EXAMPLE), "A call, with work that passes it and work that fails it."),
    ],
];

const ANY_CHECK: &[Key] = &[
    optional("title", Text, "What should be true."),
    optional("hint", Text, "Shown with any failure."),
    optional("dir", Text, "The base directory, counted from the top of the submission."),
    optional("for_each", Text, "An expression: the list or map to repeat for, as `each.key` and `each.value`."),
    optional("do", ACTION_LIST, "Actions to run first, in a scratch copy."),
    optional("report_each", Text, "An expression, evaluated after `do`: the list or map to judge `expect` for, with a row for each item."),
    EXPECT,
    optional("explain", OneOrMany(&Table(EXPLANATION)), "Known mistakes. On a failure, the first that fits speaks."),
];

const PLACE: &[Key] = &[
    optional("revision", Text, "Check the files of this Git revision, and not those on disk."),
    optional("engine", Text, "The engine that this check needs: `tofu`, `terraform`, or a release such as `tofu@1.9.1`."),
    optional("as_submitted", Bool, "The copy keeps the work's `required_version`, lock file, backend and `cloud` block."),
    optional("restore", Bool, "Those of its services that are `packed` start from the files of the learner's server."),
    optional("services", TEXTS, "The lab's services that this check gets, fresh and for itself."),
];

const WITH: Key = optional("with", Named(&Any), "The library check's arguments.");
const EXPECT: Key = optional(
    "expect",
    EXPECTATIONS,
    "Expressions that must be true. The first false one fails the check.",
);

pub const EXPLANATION: Keys = &[&[
    required("when", Text, "An expression that recognises the mistake."),
    required("say", Text, "Its cause, in the first sentence, and a way to recover."),
    optional("unfinished", Bool, "This is no mistake, but work that is halfway."),
]];

pub const PARAMETER: Keys = &[&[
    required("type", Choice(&["any", "bool", "number", "string", "list", "map"]), "The argument's type."),
    optional("default", Any, "Without one, the argument is required."),
    optional("doc", Text, "What it is for."),
]];

pub const EXAMPLE: Keys = &[&[
    WITH,
    EXPECT,
    required("right", ACTION_LIST, "Actions that make passing work in an empty folder."),
    required("wrong", ACTION_LIST, "Actions that then make it fail."),
    optional("also_right", Named(&ACTION_LIST), "By id, actions that spell the passing work another way."),
    optional("also_wrong", Named(&ACTION_LIST), "By id, other actions that make it fail."),
]];

pub const STARTER: Keys = &[&[required(
    "do",
    ACTION_LIST,
    "Actions to run after starter/ has been copied.",
)]];

pub const SOLUTION: Keys = &[&[
    optional("demo", Text, "The mistake that `demo` makes."),
    required("step", Named(&Table(SOLVED_STEP)), "For each step of the lab, how it is done."),
    optional("alternative", Named(&Table(ALTERNATIVE)), "Other ways to do it right, by id."),
    optional("mistake", Named(&Table(MISTAKE)), "Ways to do it wrong, by id."),
    optional("accept", OneOrMany(&Table(ACCEPTANCE)), "Findings of `verify` that cannot be helped."),
]];

pub const SOLVED_STEP: Keys = &[&[required("do", ACTION_LIST, "The actions that do the step.")]];

pub const ALTERNATIVE: Keys = &[&[
    required("title", Text, "What this learner does differently."),
    required("step", Named(&Table(SOLVED_STEP)), "The steps that are done another way. The others are done as in the solution."),
]];

pub const MISTAKE: Keys = &[&[
    required("title", Text, "What the learner did."),
    required("fails", Text, "The `step.check` that must fail."),
    optional("says", Text, "Words that the failure's message or hint must hold."),
    optional("instead_of", Text, "The step that it is made in place of. By default it follows the whole solution."),
    required("do", ACTION_LIST, "The actions that make the mistake."),
    optional("mend", ACTION_LIST, "The recovery that the message gives. The step must pass after it."),
]];

pub const ACCEPTANCE: Keys = &[&[
    required("case", TEXTS, "Cases as `verify` names them. `*` stands for any text."),
    required("reason", Text, "Why the lab is fair all the same."),
]];

const ACTION_LIST: Form = OneOrMany(&Form::AnyTable(|| ACTIONS.map(|(_, keys)| keys).into()));
