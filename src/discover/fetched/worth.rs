//! Decides which fetched packages are worth reading: those that concern C. One such as `serde` can tell nothing of
//! what a C function does or who owns its values, and following calls into it would only take time.

use std::collections::HashMap;

use super::Found;
use super::locate::Locator;
use super::lock::{Lock, LockedId};
use super::survey::Survey;
use crate::config;
use crate::discover::crates::identifier;
use crate::discover::manifest::{self, Manifest};
use crate::discover::{Discovery, Shortfall};
use crate::files::disk;
use crate::lint::Skipped;

/// These are large, and their source would add nothing: they bind JavaScript or no function at all, or, like
/// `libc`, give each C function its own name, by which its contract is found.
const NEVER_READ: &[&str] = &["js-sys", "linux-raw-sys", "wasm-bindgen", "web-sys", "windows"];

/// Nearly every crate that needs the operating system depends on one of these, so that does not make it a wrapper.
/// They are read only for the user's own code.
const PLATFORM: &[&str] = &["kernel32-sys", "winapi", "windows-sys", "ws2_32-sys"];

/// How many crates in a row are followed that each re-export the next. The last then counts as concerning C.
const RE_EXPORTS: usize = 64;

pub(super) fn is_never_read(package: &str) -> bool {
    NEVER_READ.contains(&package)
}

/// Cargo's convention for a crate that declares a C library, with its variants such as `ffmpeg-sys-next`.
fn is_named_as_binding(package: &str) -> bool {
    let mut later_words = package.split(['-', '_']).skip(1);
    later_words.any(|word| word.trim_end_matches(|it: char| it.is_ascii_digit()) == "sys")
}

/// One of the dependencies that a fetched library is built with.
struct Use {
    id: LockedId,
    /// As code writes it.
    name: String,
    is_optional: bool,
    is_for_some_platforms: bool,
}

impl Use {
    fn is_in_every_build(&self) -> bool {
        !self.is_optional && !self.is_for_some_platforms
    }
}

pub(super) struct Worth<'a, 'b> {
    pub(super) discovery: &'a mut Discovery<'b>,
    pub(super) locator: &'a Locator,
    pub(super) lock: &'a Lock,
    pub(super) verdicts: &'a mut HashMap<LockedId, bool>,
    /// How many verdicts are waiting for the present one.
    pub(super) depth: usize,
}

impl Worth<'_, '_> {
    pub(super) fn if_it_concerns_c(&mut self, id: LockedId) -> Result<Option<Found>, Shortfall> {
        if self.verdicts.get(&id) == Some(&false) {
            return Ok(None);
        }
        let found = self.locator.find(self.discovery, self.lock, id)?;
        if !self.verdicts.contains_key(&id) {
            self.check_library(&found)?;
            // A broken lock file may have a cycle.
            self.verdicts.insert(id, false);
            self.depth += 1;
            let verdict = self.depth > RE_EXPORTS || self.concerns_c(&found);
            self.depth -= 1;
            self.verdicts.insert(id, verdict);
        }
        Ok(self.verdicts[&id].then_some(found))
    }

    /// The same for a dependency of a fetched library. What that has only in some builds is mostly its back ends,
    /// so of those only the bindings and what it passes on to its users count.
    pub(super) fn if_needed_by(
        &mut self,
        user: &Manifest,
        user_id: LockedId,
        id: LockedId,
    ) -> Result<Option<Found>, Shortfall> {
        let (name, uses) = (&*self.lock[id].name, self.uses(user, user_id));
        let is_binding = is_named_as_binding(&self.lock[user_id].name);
        let is_needed = |used: &Use| {
            // A binding's options are other libraries in place of its own, as `aws-lc-sys` is for `openssl-sys`.
            // They declare each function again, and every call would branch for each declaration.
            if is_binding && used.is_optional {
                return false;
            }
            (!PLATFORM.contains(&name) && (used.is_in_every_build() || is_named_as_binding(name)))
                || Survey::of(&mut self.discovery.fetched, user).exported.contains(&used.name)
        };
        if uses.iter().filter(|used| used.id == id).any(is_needed) { self.if_it_concerns_c(id) } else { Ok(None) }
    }

    /// A library whose root has no text would pass for one that has nothing to do with C.
    fn check_library(&mut self, Found { manifest, id }: &Found) -> Result<(), Shortfall> {
        let Some(root) = manifest.library_root() else { return Ok(()) };
        if !self.discovery.fetched.readable.contains(&root) {
            if let Err(unreadable) = self.discovery.reader.read(&root) {
                let reason = format!("{}; `{}` is not read", disk::reason(&unreadable), self.lock[*id].name);
                return Err(Shortfall::Broken(Skipped::file(&root, reason)));
            }
            self.discovery.fetched.readable.insert(root);
        }
        Ok(())
    }

    fn concerns_c(&mut self, Found { manifest, id }: &Found) -> bool {
        let lock = self.lock;
        if manifest.lib.as_ref().is_some_and(|lib| lib.proc_macro) || is_never_read(&lock[*id].name) {
            return false;
        } else if is_named_as_binding(&lock[*id].name)
            || manifest.has_settings()
            || manifest.path(config::FILE_NAME).exists()
        {
            return true;
        }
        let uses = self.uses(manifest, *id);
        let is_wrapped = |used: &Use| {
            let name = &*lock[used.id].name;
            let is_incidental = PLATFORM.contains(&name) || (used.is_optional && used.is_for_some_platforms);
            is_named_as_binding(name) && !is_incidental && !is_never_read(name)
        };
        if uses.iter().any(is_wrapped) {
            return true;
        }
        let survey = Survey::of(&mut self.discovery.fetched, manifest);
        if survey.declares_c || survey.is_of_macros {
            return true;
        }
        uses.iter().any(|used| match &*lock[used.id].name {
            "libc" => survey.has_raw_owner && !used.is_optional,
            _ if !used.is_optional && survey.exported.contains(&used.name) => {
                matches!(self.if_it_concerns_c(used.id), Ok(Some(_)))
            }
            _ => survey.has_raw_owner && used.is_in_every_build() && self.declares_c(used.id),
        })
    }

    fn declares_c(&mut self, id: LockedId) -> bool {
        let found = self.locator.find(self.discovery, self.lock, id);
        found.is_ok_and(|found| Survey::of(&mut self.discovery.fetched, &found.manifest).declares_c)
    }

    fn uses(&mut self, manifest: &Manifest, id: LockedId) -> Vec<Use> {
        let root = self.discovery.workspace_of(manifest);
        let tables = manifest.target.values().map(|table| (table, true)).chain([(&manifest.requirements, false)]);
        let mut uses = Vec::new();
        for (table, is_for_some_platforms) in tables {
            for (key, written) in &table.dependencies {
                let (_, entry) = manifest.inherited(root.as_deref(), key, written);
                if let Some(id) = self.lock.dependency_of(id, manifest::package_name(key, entry), entry) {
                    let is_optional = written.get("optional").and_then(toml::Value::as_bool) == Some(true);
                    uses.push(Use { id, name: identifier(key), is_optional, is_for_some_platforms });
                }
            }
        }
        uses
    }
}
