//! The keys of `grader.toml`, with the words that an editor shows for them.

use crate::document::schema::Form::{Bool, Choice, Either, Named, OneOrMany, Table, Text, Whole};
use crate::document::schema::{Form, Keys, TEXTS, optional, required};

pub const KEYS: Keys = &[&[
    optional("format", Whole, "The version of this file's format: 1."),
    optional("title", TITLE, "The course's title."),
    optional("section", OneOrMany(&Table(SECTION)), "The course's sections, in teaching order."),
    optional("lab", Text, "The lab to grade: an id, or the path of its folder."),
    optional("default_lab", Text, "The lab to grade if nothing else names one, not even the work."),
    optional("engine", Text, "`tofu`, `terraform`, a release such as `tofu@1.9.1`, or the path of a binary."),
    optional("lang", Text, "The language of messages: `en`, `ja`, `fr`, or another that the course is translated into. By default, the locale's."),
    optional("public_key", Text, "The public half of the course's key, with which `pack --git` seals secrets."),
    optional("offline", Bool, "With true, only `setup` installs anything."),
    optional("cache_dir", Text, "Where engines, providers and tools are installed."),
    optional("provider_mirror", Text, "A folder to take providers from."),
    optional("sandbox", Choice(&["auto", "bubblewrap", "landlock", "user", "off"]), "How to confine a submission's code."),
    optional("bubblewrap", Text, "The release of bubblewrap that `setup` installs."),
    optional("path", Text, "The PATH that engines and other commands get."),
    optional("readable", TEXTS, "More paths for them to read."),
    optional("warm_providers", TEXTS, "The providers that keep nothing from one call to the next, and so may stay running for a whole command."),
    optional("engines", Table(ENGINES), "The releases that `setup` installs."),
    optional("micromamba", Table(MICROMAMBA), "The conda client that is downloaded if none is on PATH."),
    optional("providers", Named(&Text), "The providers that a submission may use, as `NAME` or `NAMESPACE/NAME`, and their versions."),
    optional("optional_providers", Named(&Text), "The same, for those that the stand-in plays if they cannot be installed."),
    optional("modules", Named(&TEXTS), "The remote modules that any lab's work may call: each source, with its versions or Git references."),
    optional("tools", Named(&Text), "For each program, the conda-forge `package=version` to install if it is missing."),
    optional("limits", Table(LIMITS), "Past a limit, the checks concerned fail."),
]];

pub const SECTION: Keys = &[&[
    optional("title", TITLE, "The section's title."),
    required("labs", TEXTS, "The ids of its labs, in teaching order."),
]];

/// One text, or one under each language's code.
const TITLE: Form = Either(&[Text, Named(&Text)]);

pub const ENGINES: Keys = &[&[
    optional("tofu", Text, "A release of OpenTofu."),
    optional("terraform", Text, "A release of Terraform."),
]];

pub const MICROMAMBA: Keys = &[&[
    optional("version", Text, "Its release, such as `2.5.0-1`."),
    optional("url", Text, "Where its binary is. `{version}` and `{platform}` are filled in."),
    optional("sha256", Named(&Text), "The binary's SHA-256 for each platform, such as `linux-64`."),
]];

pub const LIMITS: Keys = &[&[
    optional("file_size", Text, "For each file, such as \"16 MiB\"."),
    optional("config_size", Text, "For each configuration file, variable file and .gitignore."),
    optional("total_size", Text, "For the whole submission."),
    optional("file_count", Whole, "Files and folders in the submission."),
    optional("depth", Whole, "Folders within folders, and brackets within brackets."),
    optional("output", Text, "What one command may print."),
    optional("memory", Text, "For one command and all that it starts."),
    optional("processes", Whole, "For one command and all that it starts."),
    optional("seconds", Whole, "For one command."),
    optional("lab_memory", Text, "The most `memory` that a lab may ask for."),
    optional("lab_seconds", Whole, "The most `seconds` that a lab may ask for."),
    optional("worker_memory", Text, "For the grader's own process that reads one submission."),
    optional("worker_seconds", Whole, "CPU time for that process, and how long it may stand still."),
]];
