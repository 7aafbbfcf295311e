//! Picks an engine among those that are installed. It installs nothing.

use std::fs;
use std::path::{Path, PathBuf};

use regex::regex;

use super::cache::is_shim;
use super::engine::{Engine, isolated};
use super::host::Host;
use super::sandbox_choice::SandboxChoice;
use crate::base::{Fault, OrGraderFault, Result, TempDir, is_plain, join, shorten};
use crate::sandbox::{Command, Ending, Process};
use crate::terraform::{Flavour, Release, Writer};

/// The first releases with `import` blocks. Under an older one, right work would fail.
const OLDEST: [u64; 2] = [1, 5];

/// The `engine` setting, or the `engine` of a check.
pub enum EngineRequest<'a> {
    Any,
    Flavour(Flavour),
    Release(Release),
    Program(&'a str),
}

impl<'a> EngineRequest<'a> {
    pub fn parse(text: Option<&'a str>) -> Self {
        let Some(text) = text else { return Self::Any };
        let (name, version) = text.split_once('@').unzip();
        match (Flavour::named(name.unwrap_or(text)), version) {
            (Some(flavour), None) => Self::Flavour(flavour),
            (Some(flavour), Some(version)) if is_plain(version) => {
                Self::Release(flavour.at(version))
            }
            _ => Self::Program(text),
        }
    }

    fn accepts(&self, release: &Release) -> bool {
        match self {
            Self::Any | Self::Program(_) => true,
            Self::Flavour(flavour) => release.flavour == *flavour,
            Self::Release(exact) => release == exact,
        }
    }

    fn flavour(&self) -> Option<Flavour> {
        match self {
            Self::Any | Self::Program(_) => None,
            Self::Flavour(flavour) | Self::Release(Release { flavour, .. }) => Some(*flavour),
        }
    }
}

pub struct EngineFinder<'a> {
    pub host: Host<'a>,
    /// Asking a program for its version runs it.
    pub sandbox: &'a SandboxChoice<'a>,
    /// The engine that made the submission.
    pub writer: &'a Writer,
    /// The first release that can do the lab. An older one is taken only if it is asked for by name.
    pub oldest: &'a [u64],
}

impl EngineFinder<'_> {
    pub fn configured(&self) -> EngineRequest<'_> {
        EngineRequest::parse(self.host.settings.engine.as_deref())
    }

    /// The engine that fits the settings, and among those the one most like the writer.
    pub fn usual(&self) -> Result<Engine> {
        self.find(&self.configured())
    }

    /// The engine that one check asks for, where the other checks use `usual`.
    pub fn for_check(&self, name: &str, usual: Engine) -> Result<Engine> {
        let request = EngineRequest::parse(Some(name));
        let Some(flavour) = request.flavour() else {
            let name = shorten(name, 60);
            return Err(Fault::wrong(tr!("`{name}` is no engine.", name)));
        };
        if !request.accepts(&usual.release) {
            return self.find(&request).map_err(|_| not_installed(name));
        }
        // The usual one may lack something that work from a later release uses.
        if self.writer.may_be(flavour)
            && self.writer.is_later_than(&usual.release)
            && let Ok(found) = self.find(&request)
            && found.release.numbers() > usual.release.numbers()
        {
            return Ok(found);
        }
        Ok(usual)
    }

    /// The releases that may have written the work and would do, unless one of them is installed.
    pub fn missing_writers(&self) -> Vec<Release> {
        let request = self.configured();
        let mut releases = self.writer.releases();
        let is_free = matches!(request, EngineRequest::Any | EngineRequest::Flavour(_));
        // The version is a submission's word, and goes to an installer.
        let is_plain_release =
            |it: &Release| regex!(r"^[0-9]{1,3}(\.[0-9]{1,3}){2}$").is_match(&it.version);
        releases.retain(|it| {
            let is_recent = it.numbers()[..] >= *self.oldest.max(&OLDEST);
            is_free && request.accepts(it) && is_plain_release(it) && is_recent
        });
        if !releases.is_empty() && self.usual().is_ok_and(|it| releases.contains(&it.release)) {
            releases.clear();
        }
        releases
    }

    /// The engine that the learner works with, told without starting any.
    pub fn likely_flavour(&self) -> Flavour {
        let mut flavours = Flavour::ALL.into_iter();
        let is_on_path = |it: &Flavour| self.host.on_path(it.name()).next().is_some();
        let configured = match self.configured() {
            EngineRequest::Program(path) => {
                let program = path.rsplit('/').next().unwrap_or_default();
                flavours.clone().find(|it| program.contains(it.name()))
            }
            request => request.flavour(),
        };
        configured
            .or(self.writer.flavour)
            .or_else(|| flavours.find(is_on_path))
            .unwrap_or(Flavour::Tofu)
    }

    fn find(&self, request: &EngineRequest<'_>) -> Result<Engine> {
        if let EngineRequest::Program(program) = request {
            return self.probe(&self.locate(program)?);
        }
        let mut cached = self.host.cache().map_or(Vec::new(), |it| it.engines());
        let is_exact = matches!(request, EngineRequest::Release(_));
        let is_too_old = |it: &Release| !is_exact && it.numbers()[..] < *self.oldest;
        cached.retain(|engine| request.accepts(&engine.release) && !is_too_old(&engine.release));
        // The pinned releases go first, and then OpenTofu.
        cached.sort_by_key(|Engine { release, .. }| {
            let pinned = self.host.settings.engines.get(release.flavour.name());
            (
                pinned != Some(&release.version),
                release.flavour != Flavour::Tofu,
            )
        });
        // The cache knows its releases, so an exact match there saves starting those on PATH.
        let is_match = |it: &&Engine| is_exact || self.writer.releases().contains(&it.release);
        if let Some(engine) = cached.iter().find(is_match) {
            return Ok(engine.clone());
        }

        let mut usable = Vec::new();
        let mut reasons = String::new();
        let mut flavours = Flavour::ALL.to_vec();
        flavours.retain(|it| request.flavour().is_none_or(|wanted| wanted == *it));
        for flavour in flavours {
            let path = self.host.on_path(flavour.name()).next();
            match path.map(|path| self.probe(&path)) {
                Some(Ok(Engine { release, .. })) if is_too_old(&release) => {
                    let oldest = join(self.oldest, ".");
                    let said = tr!(
                        "The lab needs {oldest} or later, and {release} is older.",
                        oldest,
                        release
                    );
                    reasons += &format!(" {said}");
                }
                Some(Ok(engine)) if !is_exact || request.accepts(&engine.release) => {
                    usable.push(engine)
                }
                Some(Err(fault)) => reasons += &format!(" {fault}"),
                _ => {}
            }
        }
        let engines = usable.into_iter().chain(cached);
        let best = engines.min_by_key(|engine| distance(&engine.release, self.writer));
        best.ok_or_else(|| {
            let name = self.host.settings.engine.clone();
            let name = name.unwrap_or_else(|| tr!("OpenTofu or Terraform"));
            Fault::grader(tr!(
                "No usable {name} is installed.{reasons}",
                name,
                reasons
            ))
        })
    }

    fn locate(&self, setting: &str) -> Result<PathBuf> {
        let found = if setting.contains('/') {
            Some(PathBuf::from(setting)).filter(|path| path.exists())
        } else {
            self.host.on_path(setting).next()
        };
        let reason = match found {
            Some(path) if self.host.settings.trust.allows(&path) => return Ok(path),
            Some(_) => tr!(
                "The engine {setting} is inside the submission, so it is not trusted.",
                setting
            ),
            None => tr!(
                "The engine {setting} was not found. Install it, or leave the setting out.",
                setting
            ),
        };
        Err(Fault::grader(reason))
    }

    /// Finds out which engine a program is.
    fn probe(&self, given: &Path) -> Result<Engine> {
        // A sandbox holds the binary itself, and no link to it.
        let path = fs::canonicalize(given).could_not(format_args!("find {}", given.display()))?;
        let release = match self.host.cache().ok().and_then(|cache| cache.recall(&path)) {
            Some(release) => release,
            None => self
                .ask_version(&path)
                .map_err(|fault| blame_shim(fault, given))?,
        };
        if release.numbers()[..] < OLDEST[..] {
            let [major, minor] = OLDEST;
            let path = path.display();
            return Err(Fault::grader(tr!(
                "{path} is {release}; the grader needs {major}.{minor} or later.",
                path,
                release,
                major,
                minor
            )));
        }
        Ok(Engine { release, path })
    }

    fn ask_version(&self, path: &Path) -> Result<Release> {
        let empty = TempDir::new()?;
        let isolation = self.sandbox.isolation()?;
        let program = self.sandbox.within_reach(path.to_owned())?;
        let command = Command::confined(&isolation, &program, empty.path(), self.host.settings);
        let command = isolated(command).reading(program).reading(empty.path());
        let process = Process::start(&command.args(["version"]))?;
        let has_succeeded = process.wait() == Ending::Exited(0);
        let said = process.output();
        let banner = regex!(r"(?m)^(OpenTofu|Terraform) v([0-9][0-9A-Za-z.+-]*)");
        let Some(banner) = banner.captures(&said).filter(|_| has_succeeded) else {
            let said = shorten(said.trim().lines().next().unwrap_or("nothing"), 120);
            let path = path.display();
            return Err(Fault::grader(tr!(
                "{path} is not a working engine: `version` gave {said}.",
                said,
                path
            )));
        };
        let release = match &banner[1] {
            "OpenTofu" => Flavour::Tofu.at(&banner[2]),
            _ => Flavour::Terraform.at(&banner[2]),
        };
        if let Ok(cache) = self.host.cache() {
            cache.remember(path, &release);
        }
        Ok(release)
    }
}

fn blame_shim(fault: Fault, program: &Path) -> Fault {
    if !is_shim(program) {
        return fault;
    }
    Fault::grader(tr!(
        "{fault} It looks like a version manager's shim, which cannot run in the sandbox. Give --engine the binary itself, or run `iac-grader setup`.",
        fault
    ))
}

/// Lower is better. An engine older than the writer may lack something that the submission uses.
fn distance(release: &Release, writer: &Writer) -> u8 {
    if writer.releases().contains(release) {
        0
    } else if !writer.may_be(release.flavour) {
        3
    } else if writer.is_later_than(release) {
        2
    } else {
        1
    }
}

fn not_installed(name: &str) -> Fault {
    Fault::grader(tr!(
        "This check needs {engine}, which is not installed. Run `iac-grader setup --engine {name}`.",
        name,
        engine = name.replace('@', " ")
    ))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Silent;
    use crate::settings::Trust;
    use crate::testing::{Fixture, default_settings};

    /// Nothing on `PATH` counts, so only these empty folders in the cache are engines.
    const CACHE: &str = "engines/tofu-1.9.1/x engines/tofu-1.11.5/x engines/terraform-1.15.5/x";

    fn pick(setting: Option<&str>, writer: Release, check: Option<&str>) -> String {
        let cache = Fixture::with_files(CACHE);
        let mut settings = default_settings();
        settings.trust = Trust::all_but(["/"]);
        settings.cache_dir = Some(cache.path().to_owned());
        settings.engine = setting.map(str::to_owned);
        let host = Host {
            settings: &settings,
            listener: &Silent,
        };
        let finder = EngineFinder {
            host,
            sandbox: &SandboxChoice::new(host),
            writer: &Writer {
                flavour: Some(writer.flavour),
                version: Some(writer.version),
            },
            oldest: &[],
        };
        let engine = finder.usual().and_then(|usual| match check {
            Some(name) => finder.for_check(name, usual),
            None => Ok(usual),
        });
        engine.map_or_else(|fault| fault.to_string(), |it| it.release.to_string())
    }

    #[test]
    fn the_engine_fits_the_request_and_is_as_like_the_writer_as_can_be() {
        for (setting, written_by, check, picked) in [
            (None, "1.9.1", None, "tofu 1.9.1"),
            (None, "1.10.0", None, "tofu 1.11.5"),
            (Some("terraform"), "1.9.1", None, "terraform 1.15.5"),
            (Some("tofu@1.8.0"), "1.9.1", None, "No usable tofu@1.8.0"),
            (Some("/gone/tofu"), "1.9.1", None, "The engine /gone/tofu"),
            (Some("tofu@1.9.1"), "1.9.1", Some("tofu"), "tofu 1.9.1"),
            (Some("tofu@1.9.1"), "1.10.0", Some("tofu"), "tofu 1.11.5"),
            (None, "1.9.1", Some("tofu@1.7.0"), "This check needs"),
            (None, "1.9.1", Some("/bin/sh"), "`/bin/sh` is no engine."),
        ] {
            let said = pick(setting, Flavour::Tofu.at(written_by), check);
            assert!(said.starts_with(picked), "{said}");
        }
    }
}
