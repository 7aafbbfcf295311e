//! Finds every ref that reaches a version of a file, where a walk of the history names only the first.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use git2::{Commit, Oid};

use super::reader::History;
use crate::base::Result;
use crate::value::Value;

impl History {
    /// `versions` are items of what `every_file` gives.
    pub fn refs_reaching(&self, versions: &[Value]) -> Result<Value> {
        let mut wanted = HashSet::new();
        for version in versions {
            let path = version.get("path")?.text()?;
            let id = Oid::from_str(version.get("commit")?.str()?);
            let commit = self.intact(id.and_then(|id| self.repository.find_commit(id)))?;
            wanted.extend(blob_at(&commit, &path).map(|blob| (path, blob)));
        }
        let paths: HashSet<&String> = wanted.iter().map(|(path, _)| path).collect();

        let mut children: HashMap<Oid, Vec<Oid>> = HashMap::new();
        let mut pending = Vec::new();
        self.each_commit(|_, commit| {
            for parent in commit.parent_ids() {
                children.entry(parent).or_default().push(commit.id());
            }
            let holds = |path: &&String| {
                blob_at(commit, path).is_some_and(|blob| wanted.contains(&(path.to_string(), blob)))
            };
            pending.extend(paths.iter().any(holds).then(|| commit.id()));
            Ok(())
        })?;
        let mut reaching = HashSet::new();
        while let Some(commit) = pending.pop() {
            if reaching.insert(commit) {
                pending.extend(children.get(&commit).into_iter().flatten());
            }
        }

        let mut refs = self.refs()?;
        refs.retain(|(_, tip)| reaching.contains(tip));
        // `HEAD` is worth naming only where no branch leads to it.
        if refs.len() > 1 {
            refs.retain(|(name, _)| name != "HEAD");
        }
        Ok(refs.into_iter().map(|(name, _)| name).collect())
    }
}

fn blob_at(commit: &Commit<'_>, path: &str) -> Option<Oid> {
    Some(commit.tree().ok()?.get_path(Path::new(path)).ok()?.id())
}
