//! `feedback.zip`: the learners' reports, under the names that a platform's feedback upload matches.

use std::collections::BTreeSet;
use std::io::{self, Cursor, Write};

use flate2::write::GzEncoder;
use regex::regex;
use zip::write::{SimpleFileOptions, ZipWriter};

use super::standing_notes;
use crate::base::{Notices, Result};
use crate::class::marks::register::Results;
use crate::class::marks::standing::Standing;
use crate::class::platforms::Platform;
use crate::class::spelling::letters;
use crate::class::store::output::OutputDir;
use crate::class::store::row::StoredReport;
use crate::render::markdown;
use crate::render::markup::{PageExtras, html};

const PAGE: &str = "feedback.html";

pub fn write(results: &mut Results, releases_hidden: bool, output: &OutputDir) -> Result<()> {
    let Results {
        standings,
        manifest,
        notices,
    } = results;
    output.fill("feedback.zip", |file| {
        let mut archive = ZipWriter::new(file);
        let mut taken = BTreeSet::new();
        for standing in standings
            .iter()
            .filter(|it| it.row.is_some() && !it.is_superseded)
        {
            let stored = output
                .report(standing.name())
                .ok_or(io::ErrorKind::NotFound)?;
            let stored = if releases_hidden {
                stored
            } else {
                stored.withheld()
            };
            let extras = standing_notes::for_report(standing, &stored, manifest);
            for name in names_for(standing, notices)
                .into_iter()
                .filter(|it| taken.insert(it.clone()))
            {
                archive.start_file(&name, SimpleFileOptions::default())?;
                archive.write_all(&content(&name, &stored, &extras)?)?;
            }
        }
        archive.finish()?;
        Ok(())
    })
}

/// Both platforms split a name at `_` and look for numbers, so the learner's name has no `_` here.
fn names_for(standing: &Standing, notices: &mut Notices) -> Vec<String> {
    let for_moodle = |name: &str, number: &str| {
        let name = name.replace(|c: char| !c.is_alphanumeric(), " ");
        let name = Some(name.trim())
            .filter(|it| !it.is_empty())
            .unwrap_or("Participant");
        format!("{name}_{number}_assignsubmission_file_/{PAGE}")
    };
    let sent = standing
        .sender
        .iter()
        .find_map(|it| Some((it.lms.as_ref()?, &it.receipt)));
    match sent {
        // Canvas takes the first two numbers for the user and the upload, and tells the whole group.
        Some((identity, receipt)) if let Some(attachment) = receipt.attachment => {
            let name = Some(letters(&identity.name)).filter(|it| it.contains(char::is_alphabetic));
            let name = name.unwrap_or("learner".to_owned());
            let ending = ending_like(receipt.attachment_name.as_deref().unwrap_or(PAGE));
            return vec![format!(
                "{name}_{}_{attachment}_feedback.{ending}",
                identity.id
            )];
        }
        // For a team, Moodle wants the group's number, which only the download has.
        Some((identity, _)) if identity.platform == Platform::Moodle => {
            return vec![for_moodle(&identity.name, &identity.id)];
        }
        _ => {}
    }
    let alone = standing.people.iter().filter(|it| it.group.is_empty());
    let names = Vec::from_iter(
        alone.filter_map(|it| Some(for_moodle(&it.name, it.id_on(Platform::Moodle)?))),
    );
    if names.is_empty() && standing.people.iter().any(|it| it.account.is_some()) {
        notices.note_about(&standing.label(), "The platform takes no feedback for work that did not come through it, so send the report yourself.");
    }
    if names.is_empty() {
        vec![format!("{}.html", standing.name())]
    } else {
        names
    }
}

/// Canvas shows feedback under the name of the upload, so it must be a file of that type.
fn ending_like(upload: &str) -> &'static str {
    let found = regex!(r"(?i)\.(?:(zip)|(tgz|gz)|(tar)|(html?))$").captures(upload);
    let kind = found.and_then(|found| (1..=4).find(|it| found.get(*it).is_some()));
    ["txt", "zip", "tar.gz", "tar", "html"][kind.unwrap_or(0)]
}

/// By the ending of `name`.
fn content(name: &str, stored: &StoredReport, extras: &PageExtras) -> io::Result<Vec<u8>> {
    let page = html(&stored.report, extras).map_err(|fault| io::Error::other(fault.to_string()))?;
    let tar = || {
        let (mut archive, mut header) = (tar::Builder::new(Vec::new()), tar::Header::new_gnu());
        header.set_size(page.len() as u64);
        header.set_mode(0o644);
        archive.append_data(&mut header, PAGE, page.as_bytes())?;
        archive.into_inner()
    };
    match name.rsplit('.').next() {
        Some("zip") => {
            let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
            archive.start_file(PAGE, SimpleFileOptions::default())?;
            archive.write_all(page.as_bytes())?;
            Ok(archive.finish()?.into_inner())
        }
        Some("gz") => {
            let mut compressed = GzEncoder::new(Vec::new(), flate2::Compression::default());
            compressed.write_all(&tar()?)?;
            compressed.finish()
        }
        Some("tar") => tar(),
        Some("txt") => Ok(format!(
            "{}\n\n{}",
            extras.notices.about(None).join("\n"),
            markdown::render(&stored.report)
        )
        .into()),
        _ => Ok(page.into()),
    }
}
