//! Times commands, and finds out what they use.

use std::collections::BTreeMap;
use std::fs;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crate::Result;

/// The seconds that a command takes. It has to succeed, or a fast failure would look like speed.
pub fn time(command: &mut Command) -> Result<f64> {
    let start = Instant::now();
    let output = command.output()?;
    if !output.status.success() {
        let printed = [output.stdout, output.stderr].concat();
        return Err(format!("{command:?} failed:\n{}", String::from_utf8_lossy(&printed)).into());
    }
    Ok(start.elapsed().as_secs_f64())
}

/// Seconds, and the CPU seconds of the whole machine, which must be otherwise idle. A parent's own
/// count would miss the processes that are killed with their sandbox.
pub fn with_cpu_time(command: &mut Command) -> Result<(f64, f64)> {
    let busy = || -> Result<f64> {
        let stat = fs::read_to_string("/proc/stat")?;
        // The times in user mode, at low priority, and in the kernel.
        Ok(seconds_in(stat.split_whitespace().skip(1).take(3)))
    };
    let before = busy()?;
    let seconds = time(command)?;
    Ok((seconds, busy()? - before))
}

fn seconds_in<'a>(ticks: impl Iterator<Item = &'a str>) -> f64 {
    ticks.flat_map(str::parse::<f64>).sum::<f64>() / rustix::param::clock_ticks_per_second() as f64
}

pub fn median(runs: usize, mut measure: impl FnMut() -> Result<f64>) -> Result<f64> {
    Ok(middle((0..runs).map(|_| measure()).collect::<Result<_>>()?))
}

pub fn middle(mut all: Vec<f64>) -> f64 {
    all.sort_by(f64::total_cmp);
    all[all.len() / 2]
}

/// Seconds taken, and the CPU seconds and peak MiB of the grader and its workers, without their commands.
pub fn own_use(check: &mut Command) -> Result<(f64, f64, f64)> {
    let start = Instant::now();
    let mut grader = check.stdout(Stdio::null()).spawn()?;
    let mut cpu_times = BTreeMap::new();
    let mut peak: f64 = 0.0;
    while grader.try_wait()?.is_none() {
        let mut together = 0.0;
        for process in with_its_workers(grader.id()) {
            if let Some((cpu_time, memory)) = use_so_far(&process) {
                cpu_times.insert(process, cpu_time);
                together += memory;
            }
        }
        peak = peak.max(together);
        std::thread::sleep(Duration::from_millis(10));
    }
    if !grader.wait()?.success() {
        return Err("a right submission did not pass".into());
    }
    Ok((
        start.elapsed().as_secs_f64(),
        cpu_times.values().sum(),
        peak,
    ))
}

fn with_its_workers(grader: u32) -> Vec<String> {
    let mut processes = vec![grader.to_string()];
    let threads = fs::read_dir(format!("/proc/{grader}/task")).into_iter();
    for thread in threads.flatten().flatten() {
        let children = fs::read_to_string(thread.path().join("children")).unwrap_or_default();
        processes.extend(children.split_whitespace().map(str::to_owned));
    }
    processes
}

/// CPU seconds and peak MiB. `None` once the process has ended.
fn use_so_far(process: &str) -> Option<(f64, f64)> {
    let read = |file: &str| fs::read_to_string(format!("/proc/{process}/{file}")).ok();
    let status = read("status")?;
    let peak = status.lines().find_map(|it| it.strip_prefix("VmHWM:"))?;
    let kib: f64 = peak.trim().trim_end_matches(" kB").parse().ok()?;
    let cpu_time = seconds_in(read("stat")?.split(' ').skip(13).take(2));
    Some((cpu_time, kib / 1024.0))
}

/// Keeps a core busy until it is dropped.
pub struct BusyProcess(Child);

impl BusyProcess {
    pub fn start() -> Result<Self> {
        let mut spin = Command::new("sh");
        Ok(Self(spin.args(["-c", "while :; do :; done"]).spawn()?))
    }
}

impl Drop for BusyProcess {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}
