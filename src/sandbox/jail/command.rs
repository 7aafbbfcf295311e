//! A command to run, and all that it may reach.

use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::bridge::{Bridge, Port};
use super::spare_user::SpareUser;
use crate::base::Limits;
use crate::settings::{SandboxMode, Settings};

/// What any program needs. All of `/usr` would take in `/usr/src`, where images keep their application.
const SYSTEM: &[&str] = &[
    "/bin",
    "/sbin",
    "/lib",
    "/lib32",
    "/lib64",
    "/usr/bin",
    "/usr/sbin",
    "/usr/lib",
    "/usr/lib32",
    "/usr/lib64",
    "/usr/libexec",
    "/usr/share",
    "/usr/local/bin",
    "/usr/local/sbin",
    "/usr/local/lib",
    "/usr/local/lib64",
    "/usr/local/libexec",
    "/nix/store",
    "/etc/alternatives",
    "/etc/ld.so.cache",
    "/etc/passwd",
    "/etc/group",
    "/etc/localtime",
    "/etc/ssl/openssl.cnf",
];

/// In the value of a variable, it becomes the id of a process that the command can signal.
pub const OWN_PID: &str = "<iac-grader's pid>";

const KERNEL_FOLDERS: [&str; 2] = ["/proc", "/dev"];
const LONGEST_ALIAS: usize = 1024;

/// A way to confine children that has been found to work here.
#[derive(Clone, Serialize, Deserialize)]
pub enum Isolation {
    Bubblewrap(PathBuf),
    Landlock,
    /// As a user without rights, and under whatever Landlock the kernel has.
    User,
    Off,
}

/// All that a confined child can reach.
#[derive(Clone, Serialize, Deserialize)]
pub struct Jail {
    pub isolation: Isolation,
    pub readable: Vec<PathBuf>,
    pub writable: Vec<PathBuf>,
    /// Readable folders whose sockets it may connect to.
    pub connectable: Vec<PathBuf>,
    /// A writable folder, and the other paths at which it is seen.
    pub aliases: Option<(PathBuf, Vec<PathBuf>)>,
    /// Only bubblewrap gives a jail the network of its own that this needs.
    pub bridge: Bridge,
}

impl Jail {
    /// Whether a folder can be shown at `path`. A submission picks that path, so it must hide nothing
    /// that the grader provides, or its files could pass for the engine or a provider.
    pub fn can_alias(&self, path: &Path) -> bool {
        let overlaps = |other: &Path| other.starts_with(path) || path.starts_with(other);
        let granted = self.readable.iter().chain(&self.writable);
        let mut taken = granted
            .map(PathBuf::as_path)
            .chain(KERNEL_FOLDERS.map(Path::new));
        let is_plain = |part: Component<'_>| match part {
            Component::Normal(name) => name.len() <= 255 && !name.as_encoded_bytes().contains(&0),
            other => other == Component::RootDir,
        };
        matches!(self.isolation, Isolation::Bubblewrap(_))
            && path.is_absolute()
            && path.as_os_str().len() <= LONGEST_ALIAS
            && path.components().all(is_plain)
            && path != Path::new("/tmp")
            && !taken.any(overlaps)
    }
}

#[derive(Clone)]
pub struct Command {
    pub program: PathBuf,
    pub args: Vec<OsString>,
    pub dir: PathBuf,
    /// The whole environment. Later entries win.
    pub env: Vec<(OsString, OsString)>,
    pub stdin: Option<String>,
    /// Lines for a shell to run in the jail, before it becomes the program.
    pub prelude: Option<String>,
    pub limits: Limits,
    /// Whether the time in `limits` is the check's own, and not that of the settings.
    pub has_own_timeout: bool,
    /// Whether it gives way to other commands when the processors are busy.
    pub yields: bool,
    /// Commands that share a folder must share this too.
    pub user: Arc<SpareUser>,
    pub jail: Option<Jail>,
}

impl Isolation {
    pub fn mode(&self) -> SandboxMode {
        match self {
            Self::Bubblewrap(_) => SandboxMode::Bubblewrap,
            Self::Landlock => SandboxMode::Landlock,
            Self::User => SandboxMode::User,
            Self::Off => SandboxMode::Off,
        }
    }
}

impl Command {
    /// A command that can read the system's programs and nothing else, with `PATH` as its environment.
    pub fn confined(
        isolation: &Isolation,
        program: &Path,
        dir: &Path,
        settings: &Settings,
    ) -> Self {
        let mut readable: Vec<PathBuf> = SYSTEM.iter().map(PathBuf::from).collect();
        let on_path = std::env::split_paths(&settings.path).filter(|dir| dir.is_absolute());
        for dir in on_path.chain(settings.readable.clone()) {
            if !SYSTEM.iter().any(|system| dir.starts_with(system)) {
                readable.push(dir);
            }
        }
        Self {
            program: program.to_owned(),
            args: Vec::new(),
            dir: dir.to_owned(),
            env: vec![("PATH".into(), (&settings.path).into())],
            stdin: None,
            prelude: None,
            limits: settings.limits,
            has_own_timeout: false,
            yields: false,
            user: Arc::default(),
            jail: Some(Jail {
                isolation: isolation.clone(),
                readable,
                writable: Vec::new(),
                connectable: Vec::new(),
                aliases: None,
                bridge: Bridge::default(),
            }),
        }
    }

    /// Installers alone keep the user's environment and network, for proxies and certificates. They
    /// never see a submission.
    pub fn installer(program: &Path, dir: &Path, settings: &Settings) -> Self {
        let mut command = Self::confined(&Isolation::Off, program, dir, settings);
        command.env = std::env::vars_os().collect();
        command.limits.time = Duration::from_mins(30);
        command.jail = None;
        command
    }

    pub fn args<S: Into<OsString>>(mut self, args: impl IntoIterator<Item = S>) -> Self {
        self.args.extend(args.into_iter().map(Into::into));
        self
    }

    pub fn env(mut self, name: impl Into<OsString>, value: impl Into<OsString>) -> Self {
        self.env.push((name.into(), value.into()));
        self
    }

    pub fn first_on_path(self, dir: &Path) -> Self {
        let mut path = dir.as_os_str().to_owned();
        path.push(":");
        path.push(self.search_path());
        self.env("PATH", path).reading(dir)
    }

    pub fn last_on_path(self, dir: &Path) -> Self {
        let mut path = self.search_path();
        path.push(":");
        path.push(dir);
        self.env("PATH", path).reading(dir)
    }

    fn search_path(&self) -> OsString {
        let latest = self.env.iter().rfind(|(name, _)| name == "PATH");
        latest.map(|(_, path)| path.clone()).unwrap_or_default()
    }

    pub fn can_alias(&self, path: &Path) -> bool {
        self.jail.as_ref().is_some_and(|jail| jail.can_alias(path))
    }

    /// Shows a folder that it can write at these paths too. None of them may lie in another.
    pub fn aliasing(self, folder: &Path, paths: &[PathBuf]) -> Self {
        self.with_jail(|jail| jail.aliases = Some((folder.to_owned(), paths.to_vec())))
    }

    /// Lets it talk to the server that another command is `serving` on this port.
    pub fn reaching(self, port: &Port) -> Self {
        let command = self.with_jail(|jail| jail.bridge.reached.push(port.clone()));
        // Without this file, `localhost` has no address.
        let command = command.reading("/etc/hosts");
        command.reading_own_binary().reading(&port.folder)
    }

    pub fn serving(self, port: &Port) -> Self {
        let command = self.with_jail(|jail| jail.bridge.served = Some(port.clone()));
        command.reading_own_binary().writing(&port.folder)
    }

    pub fn connecting(mut self, folder: &Path) -> Self {
        if let Some(jail) = &mut self.jail {
            jail.connectable.push(folder.to_owned());
        }
        self.reading(folder)
    }

    /// A bridge is a run of it.
    pub fn reading_own_binary(self) -> Self {
        std::env::current_exe()
            .into_iter()
            .fold(self, Self::reading)
    }

    /// Lets it read and run `path` and all below it.
    pub fn reading(mut self, path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        if let Some(jail) = &mut self.jail
            && !jail.readable.contains(&path)
        {
            jail.readable.push(path);
        }
        self
    }

    /// `path` must lie in a folder that no child can write, or one could swap it for a link.
    pub fn writing(self, path: impl Into<PathBuf>) -> Self {
        self.with_jail(|jail| jail.writable.push(path.into()))
    }

    /// An installer has none to change.
    fn with_jail(mut self, change: impl FnOnce(&mut Jail)) -> Self {
        if let Some(jail) = &mut self.jail {
            change(jail);
        }
        self
    }
}
