//! The functions that look at what an apply of the work has made.

use super::builtin::Implementation::Built;
use super::builtin::{ANY, Builder, Builtin, LIST, LastParam, MAP, ROW};
use crate::base::{Fault, Result, join};
use crate::expr::shape::Shape;
use crate::terraform::{BuiltResource, DECLARATION_FIELDS};
use crate::value::{Origin, Value};

pub const ROWS: &[Builtin] = &[
    Builtin {
        name: "resources",
        params: &[ANY, MAP],
        last: LastParam::Optional,
        doc: "The resources of a type, or of a list of types, in all modules. Each is the map of its attributes. A type may end in `*`, and that of a data source starts with `data.`. With a map, only those that have these attributes.",
        example: (
            r#"resources("random_id", { byte_length = 3 })[*].hex"#,
            r#"["c0ffee"]"#,
        ),
        body: Built(|builder, args| {
            let wanted = args.get(1).map_or(Ok(Vec::new()), Value::entries)?;
            select(builder, &args[0], |it| {
                for (name, value) in &wanted {
                    if !it.has(name, value)? {
                        return Ok(false);
                    }
                }
                Ok(true)
            })
        }),
        ..ROW
    },
    Builtin {
        name: "referents",
        params: &[ANY, ANY],
        doc: "The resources of these types whose id stands in a value, which may be a whole resource.",
        example: (
            r#"referents(resources("null_resource"), "random_id")[*].hex"#,
            r#"["c0ffee"]"#,
        ),
        body: Built(|builder, args| select(builder, &args[1], |it| it.is_named_in(&args[0]))),
        ..ROW
    },
    Builtin {
        name: "referrers",
        params: &[ANY, ANY],
        doc: "The resources of these types that have the id of this resource in an attribute.",
        example: (
            r#"referrers(resources("random_id")[0], "*")[*].triggers"#,
            r#"[{"tag":"wP_u"}]"#,
        ),
        body: Built(|builder, args| {
            let target = builder.inventory()?.owner_of(&args[0])?;
            select(builder, &args[1], |it| target.is_named_in(&it.attributes))
        }),
        ..ROW
    },
    Builtin {
        name: "declaration",
        params: &[ANY],
        doc: "Where a resource, or a part of one, comes from: its `address`, `type`, `name`, `module`, `file` and `line`.",
        example: (r#"declaration(resources("random_id")[0]).line"#, "1"),
        shape: |_| Shape::record(DECLARATION_FIELDS),
        body: Built(|builder, args| Ok(builder.inventory()?.owner_of(&args[0])?.declaration())),
        ..ROW
    },
    Builtin {
        name: "unguessed",
        params: &[LIST],
        doc: "True for an empty list. For a list of resources whose values the stand-in cannot know, the check gets no score, and names them.",
        example: (r#"unguessed(resources("data.http"))"#, "true"),
        body: Built(|_, args| match args[0].is_empty_collection() {
            true => Ok(true.into()),
            false => Err(Fault::grader(tr!(
                "This depends on what {names} would find, which the stand-in provider can only guess. Refer to the resource itself.",
                names = args[0].in_prose()?
            ))),
        }),
        ..ROW
    },
    Builtin {
        name: "outputs",
        doc: "Maps each output of the root module to its value.",
        example: ("outputs()", r#"{"tag":"c0ffee"}"#),
        body: Built(|builder, _| Ok(builder.inventory()?.outputs())),
        ..ROW
    },
    Builtin {
        name: "rootmodule",
        doc: "The folder of the root module, counted from the top of the submission. This applies nothing.",
        example: ("rootmodule()", r#"".""#),
        body: Built(|builder, _| Ok(builder.root_module().to_string().into())),
        ..ROW
    },
];

fn select(
    builder: &dyn Builder,
    types: &Value,
    is_wanted: impl Fn(&BuiltResource) -> Result<bool>,
) -> Result<Value> {
    let types: Vec<String> = types
        .leaves()
        .iter()
        .map(Value::text)
        .collect::<Result<_>>()?;
    let mut found = Vec::new();
    for resource in builder.inventory()?.of_types(&types)? {
        if is_wanted(resource)? {
            found.push(resource.attributes.clone());
        }
    }
    let origin = Origin::described(tr!("the list of each {types}", types = join(types, ", ")));
    Ok(Value::from_iter(found).at(origin))
}
