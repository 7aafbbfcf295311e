//! The stand-in's process. It tells its starter of itself through files beside its sockets, each of which
//! is written before the engine gets the answer that it is about.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::Write;
use std::os::unix::net::UnixListener;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::{Arc, Mutex};

use iac_grader_stand_in::{Director, Pack, Part, Profile, Result, serve};
use regex::regex;
use serde::{Deserialize, Serialize};

use super::casting::{Casting, pins_in};
use super::packs::Packs;
use crate::base::{Fault, Limits, lock};
use crate::files::{Folder, RelPath, Tree, clutter};
use crate::terraform::names::{self, ConfigName};
use crate::terraform::version_numbers;

pub const FLAG: &str = "--stand-in";
/// It has the process's id, and a line end once it is whole.
pub const READY: &str = "ready";
pub const COMPLAINTS: &str = "complaints";
pub const UNDESCRIBED: &str = "undescribed";

/// What a helper reads on its input.
#[derive(Serialize, Deserialize)]
pub struct HelperPlan {
    pub packs: Packs,
    /// The providers to play, each with the version of its pack. Without one, that follows the work.
    pub cast: BTreeMap<String, Option<String>>,
    pub work: PathBuf,
    /// Where the objects are remembered.
    pub cloud: PathBuf,
    /// Each has the number of its provider's place in the cast.
    pub sockets: PathBuf,
    pub limits: Limits,
}

struct Helper {
    plan: HelperPlan,
    /// By provider and version.
    opened: Mutex<BTreeMap<(String, String), OpenedPack>>,
}

type OpenedPack = (Arc<Pack>, Arc<Profile>);

/// `None` unless this process was started as the stand-in.
pub fn take_over() -> Option<ExitCode> {
    if !std::env::args_os().skip(1).eq([FLAG]) {
        return None;
    }
    // A panic in one call would otherwise look like a refusal.
    std::panic::set_hook(Box::new(|_| std::process::abort()));
    if let Err(error) = run() {
        eprintln!("{error}");
    }
    Some(ExitCode::FAILURE)
}

fn run() -> Result<()> {
    let plan: HelperPlan = serde_json::from_str(&std::io::read_to_string(std::io::stdin())?)?;
    let mut sockets = Vec::new();
    for (number, provider) in plan.cast.keys().enumerate() {
        sockets.push((
            provider.clone(),
            UnixListener::bind(plan.sockets.join(number.to_string()))?,
        ));
    }
    let helper = Helper {
        plan,
        opened: Mutex::default(),
    };
    helper.tell(READY, &std::process::id().to_string());
    serve(sockets, helper)
}

impl Helper {
    /// If it cannot tell, it ends, which its starter notices just as well.
    fn tell(&self, file: &str, line: &str) {
        let file = File::options()
            .create(true)
            .append(true)
            .open(self.plan.sockets.join(file));
        if file
            .and_then(|mut it| it.write_all(format!("{line}\n").as_bytes()))
            .is_err()
        {
            std::process::abort();
        }
    }

    fn read_part(&self, provider: &str) -> Result<Part, Fault> {
        let HelperPlan {
            packs,
            cast,
            work,
            limits,
            ..
        } = &self.plan;
        let work = Folder::open(work, *limits).map_err(|it| Fault::grader(it.to_string()))?;
        let top = RelPath::default();
        let version = match cast.get(provider) {
            Some(Some(version)) => version.clone(),
            _ => {
                let pins = pins_in(&work, &top, &work)
                    .remove(provider)
                    .unwrap_or_default();
                Casting::of(packs, provider, &pins)?.versions.remove(0)
            }
        };
        let (mut words, mut states) = (BTreeSet::new(), Vec::new());
        // Modules that `init` has fetched count too.
        let enter = |dir: &RelPath| {
            dir.name() != ".git"
                && !clutter::is_provider(dir)
                && !names::is_package_folder(dir.name())
        };
        for entry in work.walk(&top, &enter)? {
            let name = entry.path.name();
            if (ConfigName::of(name).is_some() || names::is_test(name) || names::is_state(name))
                && let Ok(bytes) = work.read(&entry.path)
            {
                let text = String::from_utf8_lossy(&bytes);
                words.extend(
                    regex!("[a-z][a-z0-9_]*")
                        .find_iter(&text)
                        .map(|it| it.as_str().to_owned()),
                );
                states.extend(names::is_state(name).then_some(bytes));
            }
        }
        let key = (provider.to_owned(), version.clone());
        let mut opened = lock(&self.opened);
        if !opened.contains_key(&key) {
            opened.insert(
                key.clone(),
                (
                    packs.open(provider, &version)?.into(),
                    packs.profile(provider)?.into(),
                ),
            );
        }
        let (pack, profile) = opened[&key].clone();
        let major_version = version_numbers(&version).first().copied().unwrap_or(0);
        Ok(Part {
            pack,
            major_version,
            profile,
            words,
            states,
        })
    }
}

impl Director for Helper {
    fn part(&self, provider: &str) -> Result<Part> {
        Ok(self
            .read_part(provider)
            .map_err(|fault| fault.to_string())?)
    }

    fn log(&self, provider: &str) -> PathBuf {
        self.plan.cloud.join(provider.replace('/', "+"))
    }

    fn note_undescribed(&self, name: &str) {
        self.tell(UNDESCRIBED, name);
    }

    fn complain(&self, provider: &str, complaint: &str) {
        self.tell(
            COMPLAINTS,
            &format!("{provider}, {}", complaint.replace('\n', " ")),
        );
    }
}
