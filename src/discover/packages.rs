//! Chooses packages as cargo does, by `--package`, `--workspace` and `--manifest-path`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, bail};
use glob::Pattern;

use super::manifest::{FALLBACK, FILE_NAME, Manifest};
use super::{Discovery, Home, Homes, Selection};
use crate::{config, paths};

#[derive(Clone, Default)]
pub(crate) struct PackageChoice {
    /// The default is the nearest manifest at or above the working folder.
    pub(crate) manifest: Option<PathBuf>,
    pub(crate) which: Which,
}

#[derive(Clone, Default)]
pub(crate) enum Which {
    /// The manifest's package, or the default members of its workspace.
    #[default]
    Default,
    /// Members by name or by glob.
    Named(Vec<String>),
    /// All members but those with these names.
    AllBut(Vec<String>),
}

impl Discovery<'_> {
    /// The chosen packages, and no other that lies inside one of them.
    pub(crate) fn packages(&mut self, choice: &PackageChoice) -> anyhow::Result<(Homes, Selection)> {
        let manifest = self.starting_manifest(choice.manifest.as_deref())?;
        let root = self.workspace_of(&manifest).unwrap_or_else(|| manifest.clone());
        let mut members = self.members_by_name(&root);
        if manifest.is_package() {
            members.insert(manifest.folder.clone(), name_of(&manifest));
        }
        let mut chosen = Vec::new();
        match (&choice.which, root.workspace.as_ref().and_then(|it| it.default_members.as_ref())) {
            (Which::Default, Some(listed)) if manifest.folder == root.folder => chosen = self.matching(&root, listed),
            (Which::Default, _) if manifest.is_package() => chosen.push(manifest.folder.clone()),
            (Which::Default, _) => chosen.extend(members.keys().cloned()),
            (Which::AllBut(names), _) => {
                let is_wanted = |name: &str| !names.iter().any(|pattern| is_named(name, pattern));
                chosen.extend(members.iter().filter(|(_, name)| is_wanted(name)).map(|(folder, _)| folder.clone()));
            }
            (Which::Named(names), _) => {
                for name in names {
                    chosen.extend(named(&members, name, &root)?);
                }
            }
        }
        let nested: Vec<_> = chosen.iter().flat_map(|folder| self.tree(folder).nested.clone()).collect();
        let mut selection = self.selection(&chosen);
        selection.unchosen = nested.into_iter().filter(|folder| !chosen.contains(folder)).collect();
        selection.workspace = members.keys().all(|member| chosen.contains(member)).then(|| root.folder.clone());
        Ok((chosen.into_iter().map(|folder| (Home::Package(folder), Vec::new())).collect(), selection))
    }

    fn starting_manifest(&mut self, typed: Option<&Path>) -> anyhow::Result<Rc<Manifest>> {
        let manifest = match typed {
            Some(path) if !path.ends_with(FILE_NAME) => bail!("{} is not the path of a {FILE_NAME}", path.display()),
            Some(path) => self
                .manifest(paths::folder_of(&paths::resolve(path)))
                .with_context(|| format!("cannot check {}: no such file", path.display()))?,
            None => paths::CURRENT
                .ancestors()
                .find_map(|folder| self.manifest(folder))
                .with_context(|| format!("there is no {FILE_NAME} in the current folder or above it"))?,
        };
        // Which packages there are cannot be told then.
        for it in [self.workspace_of(&manifest), Some(manifest.clone())].into_iter().flatten() {
            if let Some(broken) = &it.broken {
                bail!("cannot choose packages: {}", broken.to_string().replace(&format!("; {FALLBACK}"), ""));
            }
        }
        Ok(manifest)
    }

    /// The name of each member, by its folder.
    fn members_by_name(&mut self, root: &Manifest) -> BTreeMap<PathBuf, String> {
        let members = self.members(root);
        members.iter().filter_map(|folder| Some((folder.clone(), name_of(&*self.manifest(folder)?)))).collect()
    }
}

fn name_of(manifest: &Manifest) -> String {
    manifest.package.as_ref().map(|package| package.name.clone()).unwrap_or_default()
}

/// A workspace has one package of a name, so the version in `name@1.2` says nothing more.
fn is_named(name: &str, pattern: &str) -> bool {
    Pattern::new(pattern.split('@').next().unwrap_or(pattern)).is_ok_and(|pattern| pattern.matches(name))
}

fn named(members: &BTreeMap<PathBuf, String>, pattern: &str, root: &Manifest) -> anyhow::Result<Vec<PathBuf>> {
    let found = members.iter().filter(|(_, name)| is_named(name, pattern));
    let found: Vec<_> = found.map(|(folder, _)| folder.clone()).collect();
    if found.is_empty() {
        let nearest = config::nearest(pattern, members.values().map(String::as_str).filter(|name| !name.is_empty()));
        let hint = nearest.map(|name| format!("; did you mean `{name}`?")).unwrap_or_default();
        bail!("{} has no package `{pattern}`{hint}", paths::shown(&root.path(FILE_NAME)));
    }
    Ok(found)
}
