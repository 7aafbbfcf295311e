//! A provider's whole schema in one small file.
//!
//! It is gzip. The first line is `FORMAT`, and each other is a kind, a name and that one's JSON, so
//! that only the few which a configuration names are ever parsed.

use std::collections::BTreeMap;
use std::io::{Read, Write};
use std::ops::Range;

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::schema::{Schema, Signature};

const FORMAT: &str = "iac-grader pack 1\n";
/// Several times the largest provider's, and as much as an engine takes.
const MOST_BYTES: u64 = 64 << 20;

pub const PROVIDER: &str = "provider";
pub const RESOURCE: &str = "resource";
pub const DATA: &str = "data";
pub const EPHEMERAL: &str = "ephemeral";
pub const FUNCTION: &str = "function";

pub struct Pack {
    text: String,
    /// Where the JSON of each name is, by kind.
    places: BTreeMap<String, BTreeMap<String, Range<usize>>>,
}

#[derive(Deserialize)]
struct Printed {
    provider_schemas: BTreeMap<String, PrintedProvider>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PrintedProvider {
    provider: Schema,
    resource_schemas: BTreeMap<String, Schema>,
    data_source_schemas: BTreeMap<String, Schema>,
    ephemeral_resource_schemas: BTreeMap<String, Schema>,
    functions: BTreeMap<String, Signature>,
}

impl Pack {
    /// The bytes of a pack of the provider `name`, from what `providers schema -json` has printed.
    pub fn make(printed: &str, name: &str) -> Result<Vec<u8>> {
        let mut all = serde_json::from_str::<Printed>(printed)?
            .provider_schemas
            .into_iter();
        let found = all.find(|(address, _)| address.ends_with(&format!("/{name}")));
        let (_, it) = found.ok_or(format!("it has no provider {name}"))?;
        let mut text = FORMAT.to_owned();
        text += &lines(PROVIDER, [(PROVIDER.to_owned(), it.provider)].into())?;
        text += &lines(RESOURCE, it.resource_schemas)?;
        text += &lines(DATA, it.data_source_schemas)?;
        text += &lines(EPHEMERAL, it.ephemeral_resource_schemas)?;
        text += &lines(FUNCTION, it.functions)?;
        let mut packed = GzEncoder::new(Vec::new(), Compression::best());
        packed.write_all(text.as_bytes())?;
        Ok(packed.finish()?)
    }

    pub fn open(bytes: &[u8]) -> Result<Self> {
        let mut text = String::new();
        GzDecoder::new(bytes)
            .take(MOST_BYTES)
            .read_to_string(&mut text)?;
        if !text.starts_with(FORMAT) || text.len() as u64 == MOST_BYTES {
            return Err("it is no pack of format 1, or unpacks to more than 64 MiB".into());
        }
        let mut places: BTreeMap<String, BTreeMap<_, _>> = BTreeMap::new();
        let mut end = FORMAT.len();
        for line in text[end..].split_inclusive('\n') {
            end += line.len();
            let [kind, name, json] = Vec::from_iter(line.splitn(3, ' '))[..] else {
                return Err("it is damaged".into());
            };
            let of_kind = places.entry(kind.to_owned()).or_default();
            of_kind.insert(name.to_owned(), end - json.len()..end);
        }
        Ok(Self { text, places })
    }

    pub(crate) fn names(&self, kind: &str) -> impl Iterator<Item = &String> {
        self.places.get(kind).into_iter().flat_map(BTreeMap::keys)
    }

    pub(crate) fn get<T: DeserializeOwned>(&self, kind: &str, name: &str) -> Result<T> {
        let place = self.places.get(kind).and_then(|it| it.get(name));
        let place = place.ok_or_else(|| format!("the pack has no {kind} {name}"))?;
        Ok(serde_json::from_str(&self.text[place.clone()])?)
    }
}

fn lines<T: Serialize>(kind: &str, all: BTreeMap<String, T>) -> Result<String> {
    let line =
        |(name, it): (String, T)| Ok(format!("{kind} {name} {}\n", serde_json::to_string(&it)?));
    all.into_iter().map(line).collect()
}
