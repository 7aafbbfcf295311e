//! Reads the grader's output with parsers that share no code with it: those of Python's standard library.

use std::path::Path;

use serde_json::Value as Json;

fn python(expression: &str, file: &Path) -> Json {
    let program = format!(
        "import csv, json, sys, xml.etree.ElementTree as xml
def tree(e): return dict(e.attrib, tag=e.tag, text=e.text, children=[tree(child) for child in e])
file = open(sys.argv[1], encoding='utf-8', newline='')
print(json.dumps({expression}))"
    );
    serde_json::from_str(
        &duct::cmd!(crate::support::tool("python3"), "-c", program, file)
            .read()
            .unwrap(),
    )
    .unwrap()
}

pub fn json(file: &Path) -> Json {
    python("json.load(file)", file)
}

pub fn csv(file: &Path) -> Vec<Vec<String>> {
    serde_json::from_value(python("list(csv.reader(file, strict=True))", file)).unwrap()
}

/// Each element is its attributes, with `tag`, `text` and `children`.
pub fn xml(file: &Path) -> Json {
    python("tree(xml.parse(sys.argv[1]).getroot())", file)
}
