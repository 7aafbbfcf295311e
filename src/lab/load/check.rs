//! Loads one check, and merges in the library check that it uses.

use super::actions::ActionReader;
use super::library::Library;
use super::syntax::{EACH, PARAM, condition, expression, global_names, refer, template, text};
use super::{keys, points};
use crate::base::suggest;
use crate::document::{Item, Table};
use crate::expr::{Expression, Names, Shape};
use crate::lab::model::action::{Action, CommandMode, CopyOptions};
use crate::lab::model::lab::{Argument, Check, Explanation, ForEach, Opening, ReportEach};
use crate::value::Type;

/// A check's table, before its expressions are read.
pub struct DeclaredCheck<'a> {
    pub id: String,
    pub step: usize,
    pub table: Table<'a>,
    /// Indices into `Lab::services`.
    services: Vec<usize>,
}

impl<'a> DeclaredCheck<'a> {
    pub fn new(
        id: String,
        step: usize,
        item: &'a Item,
        lab_services: &[(Item, Item)],
    ) -> Option<Self> {
        let table = item.record(keys::CHECK)?;
        let ids = Vec::from_iter(lab_services.iter().map(|(name, _)| name.name()));
        let mut services = table.each("services", |it| refer(it, "service", &ids));
        let is_packed = |index: &usize| {
            lab_services[*index].1.peek("packed").and_then(Item::bool) == Some(true)
        };
        if table.bool_or("restore", false) && !services.iter().any(is_packed) {
            table
                .get("restore")?
                .reject("none of this check's `services` has `packed = true`");
        }
        services.sort_unstable();
        services.dedup();
        Some(Self {
            id,
            step,
            table,
            services,
        })
    }

    pub fn is_hidden(&self) -> bool {
        self.table.bool_or("hidden", false)
    }

    /// `names` starts as the lab's, with those of the check that this one continues. It ends as the
    /// names that a further check may continue with.
    pub fn load(
        &self,
        from: Option<usize>,
        names: &mut Names,
        library: &Library<'_>,
    ) -> Option<Check> {
        // A check without `use` is loaded as if it used an empty library check.
        let used = match self.table.get("use") {
            Some(name) => library.find(name)?,
            None => self.table.item.made_up_table([]),
        };
        let used = used.record(keys::LIBRARY_CHECK)?;
        used.check_format()?;
        // A library check sees its parameters and what it binds itself, and nothing of the lab.
        let mut inner = global_names();
        inner.has_build = names.has_build;
        library.offer_functions(used.item, &mut inner);
        self.merge(used, from, names, inner)
    }

    /// Each part is read at the point where the names that it may use have been bound.
    fn merge(
        &self,
        used: Table<'_>,
        from: Option<usize>,
        names: &mut Names,
        mut inner: Names,
    ) -> Option<Check> {
        let own = self.table;
        self.require_substance(used);
        let revision = self
            .starting_point("revision")
            .and_then(|it| text(it, names));
        let engine = self.starting_point("engine").and_then(|it| text(it, names));
        let has_services = self.starting_point("services").is_some();
        let is_as_submitted =
            self.starting_point("as_submitted").and_then(Item::bool) == Some(true);
        let own_loop = for_each(own, names, false);
        let arguments = self.arguments(used, names);

        let params = used.entries("params").iter().map(|(name, _)| name.name());
        inner.bind(PARAM, Shape::record(params));
        let library_loop = for_each(used, &mut inner, true);
        if let Some(second) = used.get("for_each").and(own.get("for_each")) {
            second.reject("the library check has a `for_each` already");
        }
        share_bindings(&inner, names);

        // The lab's own text wins over the library's.
        let either_text = |key: &str, names: &Names, inner: &Names| {
            let own = own.get(key).and_then(|item| text(item, names));
            own.or(used.get(key).and_then(|item| text(item, inner)))
        };
        let dir = either_text("dir", names, &inner);
        let mut reader = ActionReader::new(inner);
        let mut actions = reader.actions(used.list("do"));
        let starts_afresh =
            from.is_none() && revision.is_none() && engine.is_none() && !has_services;
        let runs_once = own_loop.is_none() && library_loop.is_none();
        let opening = match starts_afresh && runs_once {
            true => self.opening(&actions, &arguments, &dir),
            false => None,
        };

        let mut inner = std::mem::replace(&mut reader.names, names.clone());
        share_bindings(&inner, &mut reader.names);
        let first_own = actions.len();
        actions.extend(reader.actions(own.list("do")));
        let mut own_actions = Vec::from_iter(first_own..actions.len());
        *names = reader.names;

        let report_each = self.report_each(used, names, &mut inner);
        let report_each = report_each.map(|collection| ReportEach {
            collection,
            first_expectation: actions.len(),
        });
        actions.extend(ActionReader::new(inner.clone()).expectations(used.list("expect")));
        let first_own = actions.len();
        actions.extend(ActionReader::new(names.clone()).expectations(own.list("expect")));
        own_actions.extend(first_own..actions.len());

        let copy = CopyOptions {
            restores_services: self.starting_point("restore").and_then(Item::bool) == Some(true),
            ..CopyOptions::new(is_as_submitted, &actions)
        };
        let title = either_text("title", names, &inner);
        let mut explain = explanations(own, names);
        explain.extend(explanations(used, &inner));
        Some(Check {
            id: self.id.clone(),
            step: self.step,
            is_hidden: self.is_hidden(),
            points: points::given(own.item),
            hint: either_text("hint", names, &inner),
            beyond_hint: own.get("hint").map_or(own_actions, |_| Vec::new()),
            title: title?,
            for_each: library_loop.or(own_loop),
            report_each,
            dir,
            revision,
            engine,
            services: self.services.clone(),
            from,
            arguments,
            actions,
            explain,
            definition: self.table.item.content(),
            opening: opening.filter(|_| copy == CopyOptions::default()),
            copy,
            names: names.clone(),
        })
    }

    /// Reads the `report_each` of either part, and binds `each` for what follows it.
    fn report_each(
        &self,
        used: Table<'_>,
        own: &mut Names,
        library: &mut Names,
    ) -> Option<Expression> {
        let of_library = used.get("report_each");
        let item = self.table.get("report_each").or(of_library)?;
        let loops =
            [used, self.table].map(|part| ["for_each", "report_each"].map(|key| part.get(key)));
        if let [_, .., last] = Vec::from_iter(loops.into_iter().flatten().flatten())[..] {
            last.reject("a check can have only one `for_each` or `report_each`");
        }
        if of_library.is_none() {
            return collection(item, own);
        }
        let collection = collection(item, library);
        own.bind(EACH, library.bound[EACH].clone());
        collection
    }

    /// A library check's `do` list, if it runs commands to their end and is given only constants.
    fn opening(
        &self,
        actions: &[Action],
        arguments: &[Argument],
        dir: &Option<Expression>,
    ) -> Option<Opening> {
        let is_own_affair = |action: &Action| {
            matches!(action, Action::Expect(_))
                || matches!(action.command_mode(), Some(CommandMode::Start { .. }))
        };
        if actions.iter().any(is_own_affair) || actions.iter().all(|it| it.command_mode().is_none())
        {
            return None;
        }
        let mut key = self.table.get("use")?.name().to_owned();
        for given in arguments.iter().map(|argument| &argument.value).chain(dir) {
            key += &format!(" {}", given.constant()?.to_json());
        }
        Some(Opening {
            key,
            actions: actions.len(),
        })
    }

    /// A key that settles which files, engine or services the check starts with.
    fn starting_point(&self, key: &str) -> Option<&'a Item> {
        let item = self.table.get(key)?;
        if self.table.get("from").is_some() {
            item.reject(format!(
                "a check with `from` has the `{key}` of the check that it continues"
            ));
        }
        Some(item)
    }

    /// A check needs a title, and some way to fail.
    fn require_substance(&self, used: Table<'_>) {
        let own = self.table;
        if used.get("title").is_none() {
            own.require("title");
        }
        let is_idle = |it: Table<'_>| it.list("expect").is_empty() && it.list("do").is_empty();
        let is_misspelt = own.has_misspelt("expect") || own.has_misspelt("use");
        if is_idle(own) && is_idle(used) && !is_misspelt {
            let message = "this check cannot fail; give it an `expect`, a `do` or a `use`";
            own.item.reject(message);
        }
    }

    fn arguments(&self, used: Table<'_>, names: &Names) -> Vec<Argument> {
        let Some(call) = self.table.get("use") else {
            if let Some(with) = self.table.get("with") {
                with.reject("`with` needs a `use`");
            }
            return Vec::new();
        };
        let check = call.name();
        let params = used.entries("params");
        let declared = used.item.peek_keys("params");
        let mut has_unknown = false;
        for (key, _) in self.table.entries("with") {
            let name = key.name();
            if !declared.contains(&name) {
                let choices = suggest(name, &declared);
                key.reject(format!("`{check}` has no parameter `{name}`{choices}"));
                has_unknown = true;
            }
        }

        let argument = |(name, param): &(Item, Item)| {
            let name = name.name().to_owned();
            let param = param.record(keys::PARAMETER)?;
            let types = Type::ALL.map(Type::name);
            let kind = Type::ALL[refer(param.require("type")?, "type", &types)?];
            let doc = param.get("doc").and_then(Item::str).unwrap_or_default();
            let default = param.get("default");
            let default = default.map(|it| template(it, &global_names(), kind));
            let given = self.table.get("with").and_then(|with| with.peek(&name));
            let value = given.map(|it| template(it, names, kind)).or(default);
            // An unknown argument is most likely this one, misspelt, and has been reported.
            if value.is_none() && !has_unknown {
                let kind = kind.name();
                call.reject(format!("`{check}` needs `with.{name}`, a {kind}\n{doc}").trim_end());
            }
            let value = value.flatten()?;
            Some(Argument { name, kind, value })
        };
        params.iter().filter_map(argument).collect()
    }
}

/// Lets the lab's part of a check use what the library's part has bound.
fn share_bindings(library: &Names, lab: &mut Names) {
    lab.has_build |= library.has_build;
    for (name, shape) in library.bound.iter().filter(|(name, _)| *name != PARAM) {
        lab.bind(name, shape.clone());
    }
}

fn for_each(check: Table<'_>, names: &mut Names, is_of_library: bool) -> Option<ForEach> {
    Some(ForEach {
        collection: collection(check.get("for_each")?, names)?,
        is_of_library,
    })
}

/// Reads what a check repeats for, and binds `each` for all that follows.
fn collection(item: &Item, names: &mut Names) -> Option<Expression> {
    let collection = expression(item, names);
    let shape = collection.as_ref().map(Expression::shape);
    let value = shape.unwrap_or_default().item();
    names.bind(EACH, Shape::record(["key"]).with("value", value));
    collection
}

fn explanations(check: Table<'_>, names: &Names) -> Vec<Explanation> {
    check.each("explain", |item| {
        let table = item.record(keys::EXPLANATION)?;
        let when = table.require("when").and_then(|it| condition(it, names));
        let say = table.require("say").and_then(|it| text(it, names));
        Some(Explanation {
            means_unfinished: table.bool_or("unfinished", false),
            when: when?,
            say: say?,
        })
    })
}
