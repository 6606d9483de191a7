//! Which features of the fetched packages a build may turn on. The user's own packages may have any of theirs on.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::PathBuf;
use std::rc::Rc;

use crate::discover::manifest::Manifest;

/// Packages are known by their folders.
#[derive(Default)]
pub(in crate::discover) struct Features {
    manifests: HashMap<PathBuf, Rc<Manifest>>,
    /// For a package and the key of a dependency, the packages that it stands for.
    edges: HashMap<(PathBuf, String), HashSet<PathBuf>>,
    /// What is asked of each package: `feature`, `dep:key`, `key/feature` or `key?/feature`.
    asked: Vec<(PathBuf, String)>,
}

impl Features {
    /// `entries` are the dependency as `user` writes it, and as it inherits it from its workspace.
    pub(in crate::discover) fn add_edge(
        &mut self,
        user: &Manifest,
        is_user_fetched: bool,
        key: &str,
        entries: [&toml::Value; 2],
        target: &Rc<Manifest>,
    ) {
        self.manifests.insert(target.folder.clone(), target.clone());
        self.edges.entry((user.folder.clone(), key.to_owned())).or_default().insert(target.folder.clone());
        let mut wanted = Vec::new();
        for entry in entries {
            let listed = entry.get("features").and_then(toml::Value::as_array);
            wanted.extend(listed.into_iter().flatten().filter_map(toml::Value::as_str));
        }
        let default = |entry: &toml::Value| entry.get("default-features").or(entry.get("default_features"))?.as_bool();
        if entries.into_iter().filter_map(default).max() != Some(false) {
            wanted.push("default");
        }
        if !is_user_fetched {
            let forwarded = user.features.values().flatten().filter_map(|request| request.split_once('/'));
            wanted.extend(forwarded.filter(|(to, _)| to.trim_end_matches('?') == key).map(|(_, feature)| feature));
        }
        self.asked.extend(wanted.into_iter().map(|feature| (target.folder.clone(), feature.to_owned())));
    }

    pub(in crate::discover) fn settle(mut self) -> HashMap<PathBuf, BTreeSet<String>> {
        let mut enabled = HashMap::<PathBuf, BTreeSet<String>>::new();
        while let Some((package, request)) = self.asked.pop() {
            let (own, theirs) = request.split_once('/').map_or((&*request, None), |(key, it)| (key, Some(it)));
            let own = own.trim_end_matches('?');
            if let Some(theirs) = theirs {
                let targets = self.edges.get(&(package.clone(), own.to_owned())).into_iter().flatten();
                self.asked.extend(targets.map(|target| (target.clone(), theirs.to_owned())));
            }
            if enabled.entry(package.clone()).or_default().insert(own.to_owned()) {
                let implied = self.manifests[&package].features.get(own).into_iter().flatten();
                self.asked.extend(implied.map(|request| (package.clone(), request.clone())));
            }
        }
        enabled
    }
}
