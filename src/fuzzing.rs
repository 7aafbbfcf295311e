//! Gives any bytes to the readers of one kind of file, for the fuzzer in `fuzz/` and for seeded tests.
//!
//! No reader may panic, and none may take a file's faults for the grader's.
#![expect(clippy::panic, reason = "a panic is how a fuzzer hears of a fault")]

use crate::base::{Fault, Result};
use crate::class::Deadline;
use crate::class::sheets::{Export, adjustments, people};
use crate::files::{RelPath, archive};
use crate::handin::Submission;
use crate::terraform::{Adapter, Dependencies, Flavour, Provenance, Secrets};
use crate::testing::Fixture;

/// `kind` is the name of a folder in `fuzz/seeds/`. Returns whether the bytes were a valid file.
pub fn read(kind: &str, bytes: &[u8]) -> bool {
    let fixture = Fixture::new(&[]);
    let evaluate = |source| is_accepted(fixture.eval(source).map(|value| value.show()));
    match kind {
        "archives" => read_archive(&fixture, bytes),
        "states" => {
            fixture.write("terraform.tfstate", bytes);
            evaluate(r#"jsondecode(file("terraform.tfstate"))"#);
            evaluate(r#"state("terraform.tfstate")"#) & prepare_copy(&fixture)
        }
        "configuration" => {
            // A form feed starts the next file.
            let names = ["a.tf", "a_override.tf", "b.tf.json", "m/c.tofu"];
            for (name, code) in names.iter().zip(bytes.split(|byte| *byte == b'\x0c')) {
                fixture.write(name, code);
            }
            // A state that is out of reach is meant to give no score.
            let _ = fixture.eval(r#"statefile(".", "qa")"#);
            evaluate(r#"config(".")"#) & prepare_copy(&fixture)
        }
        "transcripts" => {
            fixture.write("s", bytes);
            evaluate(r#"transcript("s")"#) & evaluate(r#"[lines(file("s")), keyvalues(file("s"))]"#)
        }
        "gitignore" => {
            fixture.write(".gitignore", bytes);
            evaluate(r#"[gitignored("a/b.tf"), gitignorerule(".terraform/é/x")]"#)
        }
        "gradebooks" => read_sheet(&fixture, bytes),
        _ => panic!("there is no reader of {kind}"),
    }
}

/// All that reads the work before an engine runs in it.
fn prepare_copy(fixture: &Fixture) -> bool {
    let folder = fixture.folder();
    let top = RelPath::default();
    Secrets::in_folder(&folder);
    Dependencies::of(&folder, &top);
    let mut adapter = Adapter {
        original: &folder,
        copy: &folder,
        engine: Some(&Flavour::Terraform.at("1.6.0")),
        provenance: &Provenance::of(&folder),
        served_backends: &[],
        is_as_submitted: false,
        has_several_engines: false,
        adaptations: Vec::new(),
        lifted: Vec::new(),
    };
    is_accepted(adapter.adapt(&top))
}

/// As an export, a roster, and adjustments.
fn read_sheet(fixture: &Fixture, bytes: &[u8]) -> bool {
    fixture.write("sheet.csv", bytes);
    let path = fixture.path().join("sheet.csv");
    let deadline: Option<Deadline> = "2026-12-20 12:00Z".parse().ok();
    for person in people::read_roster(&path).unwrap_or_default() {
        deadline
            .as_ref()
            .zip(person.receipt.time)
            .map(|(deadline, time)| deadline.days_until(&time));
    }
    Export::read(&path, "Lab", None).is_ok() | adjustments::AdjustmentTable::read(&path).is_ok()
}

fn read_archive(fixture: &Fixture, bytes: &[u8]) -> bool {
    fixture.write("upload", with_tar_checksums(bytes));
    let path = fixture.path().join("upload");
    let limits = *fixture.folder().limits();
    archive::names(&path, limits.total_size.bytes());
    is_accepted(Submission::open(&path, limits))
}

/// Without this, every change to a tar header would be refused at its checksum.
fn with_tar_checksums(bytes: &[u8]) -> Vec<u8> {
    let mut mended = bytes.to_vec();
    for block in mended.as_chunks_mut::<512>().0 {
        if block[257..].starts_with(b"ustar") {
            let mut header = tar::Header::from_byte_slice(block).clone();
            header.set_cksum();
            *block = *header.as_bytes();
        }
    }
    mended
}

/// No input is the grader's fault, but for the one valid form that its HCL parser refuses.
fn is_accepted<T>(read: Result<T>) -> bool {
    if let Err(fault @ Fault::Grader(_)) = &read {
        assert!(fault.to_string().contains("repeats a key"), "{fault}");
    }
    read.is_ok()
}
