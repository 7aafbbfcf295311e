//! The answers to an engine's calls.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use prost::Message;
use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};

use crate::Result;
use crate::cloud::Cloud;
use crate::finding::find;
use crate::making::{Maker, seed_of};
use crate::pack::{DATA, EPHEMERAL, FUNCTION, PROVIDER, Pack, RESOURCE};
use crate::planning::{Planner, replacing};
use crate::profile::{Profile, Rules};
use crate::schema::{Schema, Signature};
use crate::shape::Shape;
use crate::templates::{Names, fill};
use crate::validation::refusals;
use crate::value::Value;
use crate::wire::{self, received, to_send};

/// The private data of an object that was imported, and of which only the id is known.
const UNSEEN: &[u8] = b"\"unseen\"";

/// A provider to play, and what the work has at this moment.
pub struct Part {
    pub pack: Arc<Pack>,
    pub major_version: u64,
    pub profile: Arc<Profile>,
    /// All that could be the name of a type. Only those are served, since an engine's time goes into
    /// reading the schema.
    pub words: BTreeSet<String>,
    pub states: Vec<Vec<u8>>,
}

pub struct Provider {
    part: Part,
    cloud: Cloud,
    types: BTreeMap<(&'static str, String), Arc<Type>>,
}

struct Type {
    shape: Shape,
    rules: Rules,
}

impl Provider {
    /// `log` is the file that remembers its objects.
    pub fn new(mut part: Part, log: &Path) -> Result<Self> {
        let states = std::mem::take(&mut part.states);
        let mut provider = Self {
            part,
            cloud: Cloud::default(),
            types: BTreeMap::new(),
        };
        let mut existing = Vec::new();
        for (name, objects) in &Arc::clone(&provider.part.profile).existing {
            for object in objects {
                existing.push((
                    name.clone(),
                    provider
                        .existing(name, json!(object), &Value::Null)?
                        .to_json(),
                ));
            }
        }
        provider.cloud = Cloud::open(log, existing)?;
        states.iter().for_each(|it| provider.cloud.adopt(it));
        // A state on a server may have types that the code has no more.
        provider
            .part
            .words
            .extend(provider.cloud.all().map(|(name, _)| name.clone()));
        Ok(provider)
    }

    /// The types in use of which the profile says nothing.
    pub fn undescribed(&self) -> impl Iterator<Item = &String> {
        let Part {
            pack,
            words,
            profile,
            ..
        } = &self.part;
        let all = pack.names(RESOURCE).chain(pack.names(DATA));
        all.filter(|name| words.contains(*name) && !profile.describes(name))
    }

    /// `config` is that of the provider block which this connection is for.
    pub fn answer(&mut self, call: &str, request: &[u8], config: &mut Value) -> Result<Vec<u8>> {
        Ok(match call {
            "GetProviderSchema" => self.schemas()?.encode_to_vec(),
            "ValidateResourceConfig" => self.validate(RESOURCE, request)?,
            "ValidateDataResourceConfig" => self.validate(DATA, request)?,
            "ValidateEphemeralResourceConfig" => self.validate(EPHEMERAL, request)?,
            "ConfigureProvider" => {
                *config = received(&wire::NamedConfig::decode(request)?.config)?;
                Vec::new()
            }
            "UpgradeResourceState" => self.upgrade(Message::decode(request)?)?.encode_to_vec(),
            // Nothing drifts in a cloud that is not there.
            "ReadResource" => {
                let wire::NamedValue { value, private, .. } = Message::decode(request)?;
                wire::State {
                    state: value,
                    private,
                }
                .encode_to_vec()
            }
            "PlanResourceChange" => self
                .plan(Message::decode(request)?, config)?
                .encode_to_vec(),
            "ApplyResourceChange" => self
                .apply(Message::decode(request)?, config)?
                .encode_to_vec(),
            "ImportResourceState" => self
                .import(Message::decode(request)?, config)?
                .encode_to_vec(),
            "ReadDataSource" => {
                let state = to_send(&self.look_up(DATA, request, config)?);
                wire::State {
                    state,
                    private: Vec::new(),
                }
                .encode_to_vec()
            }
            "OpenEphemeralResource" => {
                let result = to_send(&self.look_up(EPHEMERAL, request, config)?);
                wire::Opened { result }.encode_to_vec()
            }
            "ValidateProviderConfig"
            | "GetMetadata"
            | "GetFunctions"
            | "GetResourceIdentitySchemas"
            | "RenewEphemeralResource"
            | "CloseEphemeralResource"
            | "StopProvider" => Vec::new(),
            "CallFunction" => return Err("it cannot compute a provider's functions".into()),
            "MoveResourceState" => {
                return Err("it cannot tell whether an object can move to another type".into());
            }
            _ => return Err("it does not know that call".into()),
        })
    }

    fn schemas(&self) -> Result<wire::Schemas> {
        let meta = &self.part.profile.meta;
        Ok(wire::Schemas {
            provider: Some(self.part.pack.get::<Schema>(PROVIDER, PROVIDER)?.into()),
            provider_meta: (!meta.is_empty()).then(|| Schema::of_optional(meta).into()),
            resources: self.named::<Schema, _>(RESOURCE)?,
            data_sources: self.named::<Schema, _>(DATA)?,
            ephemerals: self.named::<Schema, _>(EPHEMERAL)?,
            functions: self.named::<Signature, _>(FUNCTION)?,
            capabilities: Some(wire::Capabilities {
                schema_may_be_cached: true,
                moves_between_types: true,
            }),
        })
    }

    fn named<T: DeserializeOwned, Sent: From<T>>(
        &self,
        kind: &str,
    ) -> Result<BTreeMap<String, Sent>> {
        let Part { pack, words, .. } = &self.part;
        let names = pack.names(kind).filter(|name| words.contains(*name));
        names
            .map(|name| Ok((name.clone(), pack.get::<T>(kind, name)?.into())))
            .collect()
    }

    fn type_of(&mut self, kind: &'static str, name: &str) -> Result<Arc<Type>> {
        let key = (kind, name.to_owned());
        if !self.types.contains_key(&key) {
            let shape = Shape::of_block(&self.part.pack.get::<Schema>(kind, name)?.block);
            let rules = self.part.profile.rules(kind, name);
            self.types
                .insert(key.clone(), Arc::new(Type { shape, rules }));
        }
        Ok(Arc::clone(&self.types[&key]))
    }

    /// What every template about an object of this type can use.
    fn names(&self, name: &str, config: &Value) -> Result<Names> {
        let mut names = Names::new();
        names.insert("provider".into(), config.to_json());
        names.insert("major".into(), self.part.major_version.into());
        names.insert("resource_type".into(), name.into());
        let given = names.clone();
        for (name, template) in &self.part.profile.names {
            names.insert(name.clone(), fill(template, &given)?);
        }
        Ok(names)
    }

    fn validate(&mut self, kind: &'static str, request: &[u8]) -> Result<Vec<u8>> {
        let wire::NamedConfig { name, config } = Message::decode(request)?;
        let Type { shape, rules } = &*self.type_of(kind, &name)?;
        let refused = refusals(shape, rules, &received(&config)?)?;
        let diagnostics = refused.into_iter().map(Into::into).collect();
        Ok(wire::Diagnostics { diagnostics }.encode_to_vec())
    }

    fn upgrade(&mut self, request: wire::UpgradeRequest) -> Result<wire::State> {
        let stored = serde_json::from_slice(&request.stored.unwrap_or_default().json)?;
        let state = to_send(
            &self
                .type_of(RESOURCE, &request.name)?
                .shape
                .conform(&stored),
        );
        Ok(wire::State {
            state,
            private: Vec::new(),
        })
    }

    fn plan(&mut self, request: wire::ChangeRequest, config: &Value) -> Result<wire::Planned> {
        let Type { shape, rules } = &*self.type_of(RESOURCE, &request.name)?;
        let (prior, names) = (
            received(&request.prior)?,
            self.names(&request.name, config)?,
        );
        let planner = Planner {
            rules,
            names: config.is_wholly_known().then_some(&names),
        };
        let planned = planner.plan(shape, "", &received(&request.config)?, &prior)?;
        // What was never seen cannot be said to differ.
        let is_comparable = prior != Value::Null && request.private != UNSEEN;
        let paths = if is_comparable {
            &rules.replaces[..]
        } else {
            &[]
        };
        Ok(wire::Planned {
            requires_replace: replacing(paths, &prior, &planned)
                .into_iter()
                .map(Into::into)
                .collect(),
            state: to_send(&planned),
            // Without this, an engine refuses a default for an attribute that is not computed.
            legacy_type_system: true,
        })
    }

    fn apply(&mut self, request: wire::ChangeRequest, config: &Value) -> Result<wire::Applied> {
        let Type { shape, rules } = &*self.type_of(RESOURCE, &request.name)?;
        let mut state = received(&request.next)?;
        if state == Value::Null {
            self.cloud
                .change(&request.name, &received(&request.prior)?.to_json(), false)?;
        } else {
            let mut names = self.names(&request.name, config)?;
            names.insert("serial".into(), self.cloud.changes.into());
            // A request has no address, so two objects may have the very same configuration.
            let seed = fastrand::u64(..);
            let mut maker = Maker {
                rules,
                names: &names,
                cloud: &self.cloud,
                seed,
                is_looked_up: false,
            };
            maker.complete(shape, "", &mut state)?;
            self.cloud.change(&request.name, &state.to_json(), true)?;
        }
        Ok(wire::Applied {
            state: to_send(&state),
            legacy_type_system: true,
        })
    }

    /// An id that nobody knows may well be real in the learner's own account.
    fn import(&mut self, request: wire::ImportRequest, config: &Value) -> Result<wire::Imported> {
        let wire::ImportRequest { name, id } = request;
        let Type { shape, .. } = &*self.type_of(RESOURCE, &name)?;
        let (state, private) = match self.cloud.get(&name, &id) {
            Some(object) => (shape.conform(object), Vec::new()),
            None => (
                self.existing(&name, json!({ "id": id }), config)?,
                UNSEEN.to_vec(),
            ),
        };
        let value = to_send(&state);
        Ok(wire::Imported {
            resources: vec![wire::NamedValue {
                name,
                value,
                private,
            }],
        })
    }

    /// A whole object with these attributes, the same each time.
    fn existing(&mut self, name: &str, mut known: Json, config: &Value) -> Result<Value> {
        let Type { shape, rules } = &*self.type_of(RESOURCE, name)?;
        let mut names = self.names(name, config)?;
        names.insert("id".into(), known["id"].clone());
        for (path, template) in &rules.from_id {
            if known[path].is_null() {
                known[path] = fill(template, &names)?;
            }
        }
        let planner = Planner {
            rules,
            names: Some(&names),
        };
        let mut object = planner.plan(shape, "", &shape.conform(&known), &Value::Null)?;
        self.complete_alike(shape, rules, names, seed_of(&known), false, &mut object)?;
        Ok(object)
    }

    /// A data source is read again in each plan, so its answer follows from its configuration, and from
    /// the objects that fit that.
    fn look_up(&mut self, kind: &'static str, request: &[u8], config: &Value) -> Result<Value> {
        let wire::NamedConfig {
            name,
            config: asked,
        } = Message::decode(request)?;
        let Type { shape, rules } = &*self.type_of(kind, &name)?;
        let (asked, mut names) = (received(&asked)?, self.names(&name, config)?);
        let planner = Planner {
            rules,
            names: Some(&names),
        };
        let mut answer = planner.plan(shape, "", &asked, &Value::Null)?;
        let found = find(
            &self.cloud,
            rules.finds.as_ref().unwrap_or(&name),
            shape,
            rules,
            &asked,
        )?;
        if let (Value::Map(attributes), [first, ..], None) = (&mut answer, &found[..], &rules.finds)
        {
            for (name, value) in attributes
                .iter_mut()
                .filter(|(_, it)| **it == Value::Unknown)
            {
                if let Some((field, known)) = shape.field(name).zip(first.get(name)) {
                    *value = field.conform(known);
                }
            }
        }
        names.insert("found".into(), json!(found));
        let seed = seed_of(&(&name, asked.to_json(), config.to_json()));
        self.complete_alike(shape, rules, names, seed, true, &mut answer)?;
        Ok(answer)
    }

    fn complete_alike(
        &self,
        shape: &Shape,
        rules: &Rules,
        mut names: Names,
        seed: u64,
        is_looked_up: bool,
        object: &mut Value,
    ) -> Result<()> {
        names.insert("serial".into(), (seed >> 32).into());
        Maker {
            rules,
            names: &names,
            cloud: &self.cloud,
            seed,
            is_looked_up,
        }
        .complete(shape, "", object)
    }
}
