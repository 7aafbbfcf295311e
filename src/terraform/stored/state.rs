//! Reads state files, and refuses those that an engine would refuse.

use std::collections::BTreeMap;

use super::lock::{is_locked, states_in};
use crate::base::{Fault, Finding, Limits, Result, is_marked_utf16, shorten};
use crate::files::{Folder, Located, RelPath, Tree};
use crate::terraform::release::Flavour;
use crate::value::{Origin, Value, Withheld};

/// From this length, a secret is not taken for an ordinary word.
pub const SHORTEST_UNMISTAKABLE: usize = 8;

/// What the function `state` gives.
pub fn open(file: &Located<'_>, submission: &Folder) -> Result<Value> {
    let path = &file.path;
    let bytes = file.read()?;
    submission.limits().check_nesting(path, &bytes)?;
    let state = read(path, &bytes, submission.limits());
    if state.is_err() && !file.in_lab && is_locked(submission, path).unwrap_or(false) {
        let cause = tr!("is not finished: an engine is still working on it.");
        return Err(Fault::bad_file(path, cause));
    }
    state
}

pub fn read(path: &RelPath, bytes: &[u8], limits: &Limits) -> Result<Value> {
    let mut raw = parse(bytes).map_err(|cause| Fault::bad_file(path, cause))?;
    if raw.find("encrypted_data").is_some() {
        let cause = tr!("is encrypted, so the grader cannot read it. Turn state encryption off.");
        return Err(Fault::Grader(Box::new(Finding::about(path, cause))));
    }
    conceal_secrets(&mut raw);
    let origin = Origin::file(path);
    let raw = raw.at(origin.clone());

    let mut managed = BTreeMap::new();
    let mut data = BTreeMap::new();
    let mut instances = Vec::new();
    let (mut tainted, mut deposed) = (Vec::new(), Vec::new());
    let mut address_bytes = 0;
    for resource in list(&raw, "resources")? {
        let is_data = resource.get("mode")?.str()? == "data";
        for instance in list(&resource, "instances")? {
            let address = address(&resource, &instance, is_data)?;
            // The file has a resource's name once, and each instance's address repeats it.
            address_bytes += address.len() as u64;
            check_address_bytes(path, address_bytes, limits)?;
            let attributes = attributes(&instance)?.at(origin.join(&address));
            if is_data {
                data.insert(address, attributes);
                continue;
            }
            let record = Value::map([
                ("address", address.as_str().into()),
                ("type", resource.get("type")?),
                ("name", resource.get("name")?),
                ("module", resource.find("module").unwrap_or("".into())),
                ("key", instance.find("index_key").into()),
                ("attributes", attributes.clone()),
            ]);
            // A deposed object is the old half of a replacement, and no longer has the address.
            if instance.find("deposed").is_some() {
                deposed.push(record);
            } else if instance.find("status") == Some("tainted".into()) {
                tainted.push(record);
            } else {
                instances.push(record);
                managed.insert(address, attributes);
            }
        }
    }

    let outputs = outputs(&raw, &origin)?;
    let (mut in_map, mut in_list) = (Vec::new(), Vec::new());
    for (record, place) in tainted.iter().zip(instances.len()..) {
        let address = record.get("address")?;
        let cause = tr!(
            "has {address} as tainted: making it failed, or it is marked to be replaced. Mend what went wrong, and apply again.",
            address = shorten(address.str()?, 200)
        );
        let withheld = |key, value| Withheld {
            key,
            value,
            reason: Fault::over_limit(Finding::about(path, &cause)),
        };
        in_map.push(withheld(address, record.get("attributes")?));
        in_list.push(withheld(place.into(), record.clone()));
    }
    let state = Value::map([
        ("lineage", raw.get("lineage")?),
        ("serial", raw.get("serial")?),
        (
            "resources",
            Value::map(managed).at(origin.clone()).withholding(in_map),
        ),
        ("data", Value::map(data).at(origin.clone())),
        (
            "instances",
            Value::from_iter(instances).withholding(in_list),
        ),
        ("tainted", Value::from_iter(tainted)),
        ("deposed", Value::from_iter(deposed)),
        ("outputs", outputs),
        ("engine", writer(&raw, bytes, "")),
        ("raw", raw),
    ]);
    Ok(state.at(origin))
}

fn check_address_bytes(path: &RelPath, bytes: u64, limits: &Limits) -> Result<()> {
    let limit = limits.file_size;
    if bytes > limit.bytes() {
        let cause = tr!(
            "has addresses that come to more than {limit} (limits.file_size).",
            limit
        );
        return Err(Fault::over_limit(Finding::about(path, cause)));
    }
    Ok(())
}

fn attributes(instance: &Value) -> Result<Value> {
    // An instance that was last written by Terraform 0.11 has only these, all of them text.
    let flat = instance.find("attributes_flat");
    instance
        .get("attributes")
        .or_else(|missing| flat.ok_or(missing))
}

/// A map from each output's name to its value.
fn outputs(raw: &Value, origin: &Origin) -> Result<Value> {
    let mut outputs = Vec::new();
    if let Some(stored) = raw.find("outputs").filter(|map| !map.is_null()) {
        for (name, output) in stored.entries()? {
            let origin = origin.join(&format!("output {name}"));
            outputs.push((name, output.get("value")?.at(origin)));
        }
    }
    Ok(Value::map(outputs))
}

/// The `name` and `version` of the engine that wrote a state, given as `raw` and as `bytes`. The name
/// is null unless the state or `lock_file` has a provider from a registry.
pub fn writer(raw: &Value, bytes: &[u8], lock_file: &str) -> Value {
    let text = String::from_utf8_lossy(bytes);
    let of_registry = |text: &str| Flavour::ALL.into_iter().find(|it| it.is_quoted_in(text));
    let flavour = Flavour::of_lock_file(lock_file)
        .or(of_registry(lock_file))
        .or(of_registry(&text));
    Value::map([
        ("name", flavour.map(Flavour::name).into()),
        ("version", raw.find("terraform_version").into()),
    ])
}

/// The `filename` of every resource in all the states of a folder.
pub fn managed_files(folder: &Folder) -> Vec<String> {
    let states = states_in(folder)
        .into_iter()
        .flat_map(|path| folder.read(&path));
    states.flat_map(|state| file_names_in(&state)).collect()
}

/// The `filename` of every resource in one state.
pub fn file_names_in(state: &[u8]) -> Vec<String> {
    let attribute = regex::bytes::regex!(r#""filename":\s*("(?:[^"\\]|\\.)*")"#);
    let names = attribute.captures_iter(state);
    names
        .flat_map(|found| serde_json::from_slice(&found[1]))
        .collect()
}

/// The secret texts in a state of any format. `None` if it cannot be read.
pub fn secrets(json: &[u8]) -> Option<Vec<String>> {
    let mut raw = Value::from_json(json).ok()?;
    if raw.find("encrypted_data").is_some() {
        return None;
    }
    conceal_secrets(&mut raw);
    let mut secrets = raw.find("outputs").map_or(Vec::new(), |it| it.secrets());
    for resource in list(&raw, "resources").unwrap_or_default() {
        // A short word that merely stands beside a secret is too common to hide.
        let concealed = resource.secrets().into_iter();
        secrets.extend(concealed.filter(|text| text.len() >= SHORTEST_UNMISTAKABLE));
        for instance in list(&resource, "instances").unwrap_or_default() {
            let paths = list(&instance, "sensitive_attributes").unwrap_or_default();
            let parts = paths.iter().filter_map(|path| marked_part(&instance, path));
            secrets.extend(parts.flat_map(|part| part.secret_if(true).secrets()));
        }
    }
    Some(secrets)
}

/// The part of an instance's attributes that a path in `sensitive_attributes` leads to.
fn marked_part(instance: &Value, path: &Value) -> Option<Value> {
    // Where a schema allows any type, the value is stored together with its type.
    let untyped = |value: Value| match value.find("type").and(value.find("value")) {
        Some(inner) if value.entries().is_ok_and(|it| it.len() == 2) => inner,
        _ => value,
    };
    let mut part = instance.find("attributes")?;
    for step in path.items().ok()? {
        match part.index(&untyped(step.find("value")?)) {
            Ok(inner) => part = untyped(inner),
            Err(_) => break,
        }
    }
    Some(part)
}

/// The error continues a sentence that names the file.
fn parse(bytes: &[u8]) -> Result<Value, String> {
    if is_marked_utf16(bytes) {
        return Err(tr!(
            "is encoded as UTF-16, which no engine reads as a state. Save it as plain UTF-8."
        ));
    }
    if bytes.starts_with("\u{feff}".as_bytes()) {
        return Err(tr!(
            "starts with a byte order mark (BOM), which no engine reads as a state. Save it as plain UTF-8."
        ));
    }
    let raw = Value::from_json(bytes)?;
    if raw.find("encrypted_data").is_some() {
        return Ok(raw);
    }
    let number = |key: &str| raw.find(key)?.whole().ok();
    let lineage = raw.find("lineage").unwrap_or(Value::NULL);
    let has_lineage = lineage.str().is_ok_and(|lineage| !lineage.is_empty());
    match number("version") {
        Some(4) if has_lineage && number("serial").is_some() => Ok(raw),
        Some(4) | None => Err(tr!(
            "is JSON but not a state: it needs a version, a lineage and a serial."
        )),
        Some(version) => Err(tr!(
            "has state format {version}, but the engines write format 4.",
            version
        )),
    }
}

/// A list that is missing or null is empty.
fn list(parent: &Value, key: &str) -> Result<Vec<Value>> {
    match parent.find(key) {
        Some(list) if !list.is_null() => list.items(),
        _ => Ok(Vec::new()),
    }
}

fn address(resource: &Value, instance: &Value, is_data: bool) -> Result<String> {
    let mut address = resource.find("module").unwrap_or("".into()).text()?;
    if !address.is_empty() {
        address += ".";
    }
    if is_data {
        address += "data.";
    }
    address += resource.get("type")?.str()?;
    address += &format!(".{}", resource.get("name")?.str()?);
    if let Some(key) = instance.find("index_key") {
        address += &format!("[{}]", key.to_json());
    }
    Ok(address)
}

fn conceal_secrets(raw: &mut Value) {
    for output in parts(raw, "outputs") {
        if output.find("sensitive") == Some(true.into())
            && let Some(value) = output.part_mut("value")
        {
            value.conceal();
        }
    }
    for resource in parts(raw, "resources") {
        for instance in parts(resource, "instances") {
            for path in list(instance, "sensitive_attributes").unwrap_or_default() {
                // An engine also marks what a schema calls sensitive and the work has left unset.
                if !marked_part(instance, &path).is_some_and(|it| it.is_null()) {
                    conceal_attribute(instance, &path);
                }
            }
        }
    }
}

/// Conceals the whole attribute that the path starts with, which errs on the safe side.
fn conceal_attribute(instance: &mut Value, path: &Value) -> Option<()> {
    let name = path.items().ok()?.first()?.find("value")?.text().ok()?;
    instance.part_mut("attributes")?.part_mut(&name)?.conceal();
    Some(())
}

fn parts<'a>(parent: &'a mut Value, key: &str) -> Vec<&'a mut Value> {
    parent.part_mut(key).map_or(Vec::new(), Value::parts_mut)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::{Fixture, default_settings};

    const STATE: &str = r#"{"version": 4, "serial": 3, "lineage": "abc",
        "outputs": {"open": {"value": 1}, "hidden": {"value": "hunter2", "sensitive": true}},
        "resources": [
            {"mode": "data", "type": "t", "name": "d", "instances": [{"attributes": {"id": "1"}}]},
            {"mode": "managed", "module": "module.m", "type": "t", "name": "n", "instances": [
                {"index_key": "k", "attributes": {"id": "2", "result": "hunter2"},
                 "sensitive_attributes": [[{"type": "get_attr", "value": "result"}]]},
                {"index_key": "k", "deposed": "00", "attributes": {"id": "old"}}]}]}"#;

    fn state(bytes: &[u8]) -> Result<Value> {
        read(
            &RelPath::new("s.tfstate").unwrap(),
            bytes,
            &default_settings().limits,
        )
    }

    #[test]
    fn resources_are_keyed_by_their_full_address() {
        let state = state(STATE.as_bytes()).unwrap();
        let field = |name| state.get(name).unwrap().to_json();
        assert_eq!(
            field("resources"),
            r#"{"module.m.t.n[\"k\"]":{"id":"2","result":"hunter2"}}"#
        );
        assert!(field("deposed").contains(r#""attributes":{"id":"old"}"#));
        assert_eq!(field("data"), r#"{"data.t.d":{"id":"1"}}"#);
        assert_eq!(field("outputs"), r#"{"hidden":"hunter2","open":1}"#);
    }

    #[test]
    fn secrets_are_masked_however_they_are_reached() {
        let fixture = Fixture::new(&[("s", STATE)]);
        for way in [
            "outputs",
            "resources",
            "instances",
            "raw.resources[1].instances",
        ] {
            let secret = fixture.eval(&format!(r#"state("s").{way}"#)).unwrap();
            assert!(secret.show().contains("(sensitive)"), "{way}");
            assert!(!secret.show().contains("hunter2"), "{way}");
        }
    }

    #[test]
    fn a_mark_on_what_is_unset_hides_nothing_beside_it() {
        for (key, secrets_found) in [(json!(null), 0), (json!("k3y"), 2)] {
            let path = json!([{ "value": "disk" }, { "value": "key" }]);
            let disk = json!({ "image": "debian-12", "key": key });
            let instance =
                json!({ "attributes": { "disk": disk }, "sensitive_attributes": [path] });
            let state = json!({ "resources": [{ "instances": [instance] }] }).to_string();
            assert_eq!(secrets(state.as_bytes()).unwrap().len(), secrets_found);
        }
    }

    #[test]
    fn an_unreadable_state_names_the_file_and_the_cause() {
        let marked = format!("\u{feff}{STATE}");
        let utf16: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let cases: [(&[u8], &str); 9] = [
            (b"", "is empty"),
            (&STATE.as_bytes()[..90], "is cut off"),
            (b"serial=1", "is not valid JSON"),
            (b"{}", "is JSON but not a state"),
            (br#"{"version": 5}"#, "has state format 5"),
            (
                br#"{"serial": 1, "lineage": "a", "encrypted_data": "x"}"#,
                "is encrypted",
            ),
            (&utf16, "is encoded as UTF-16"),
            (marked.as_bytes(), "starts with a byte order mark"),
            (b"PK\x03\x04", "is not valid JSON"),
        ];
        for (bytes, cause) in cases {
            let message = state(bytes).unwrap_err().to_string();
            assert!(
                message.starts_with(&format!("s.tfstate {cause}")),
                "{message}"
            );
        }
    }

    #[test]
    fn flat_attributes_and_a_provider_on_the_instance_are_read() {
        let state = state(
            br#"{"version": 4, "serial": 1, "lineage": "abc", "terraform_version": "1.9.1",
        "resources": [{"mode": "managed", "type": "t", "name": "n", "instances": [
            {"provider": "provider[\"registry.opentofu.org/hashicorp/t\"].by[\"a\"]",
             "attributes_flat": {"id": "1"}}]}]}"#,
        )
        .unwrap();
        let field = |name| state.get(name).unwrap().to_json();
        assert_eq!(field("resources"), r#"{"t.n":{"id":"1"}}"#);
        assert_eq!(field("engine"), r#"{"name":"tofu","version":"1.9.1"}"#);
    }

    #[test]
    fn a_long_name_on_many_instances_is_refused() {
        let instances =
            Vec::from_iter((0..1000).map(|key| json!({ "index_key": key, "attributes": {} })));
        let resource = json!({ "mode": "managed", "type": "t", "name": "x".repeat(20_000), "instances": instances });
        let whole = json!({ "version": 4, "serial": 1, "lineage": "a", "resources": [resource] });
        let refusal = state(whole.to_string().as_bytes()).unwrap_err();
        assert!(matches!(refusal, Fault::OverLimit(_)), "{refusal}");
    }
}
