//! A name as the disk has it, where the disk takes any letter case. Guards can then compare paths exactly.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use crate::base::path_style::Drives;
use crate::base::{PathStyle, dirs};

/// A directory's names, each under its lower-case form.
type Folded = HashMap<String, Vec<OsString>>;

/// The directories that have been listed.
#[derive(Default)]
pub(super) struct Names(RefCell<HashMap<PathBuf, Folded>>);

fn folded(name: &OsStr) -> String {
    name.to_string_lossy().to_lowercase()
}

fn names_in(dir: &Path) -> Folded {
    let mut names = Folded::new();
    for entry in dir.read_dir().into_iter().flatten().flatten() {
        let name = entry.file_name();
        names.entry(folded(&name)).or_default().push(name);
    }
    names
}

impl Names {
    /// `None` where `name` is right as it is, or names nothing.
    pub(super) fn on_disk(&self, style: PathStyle, dir: &Path, name: &OsStr) -> Option<OsString> {
        if !style.may_ignore_case(dir) {
            return None;
        }
        let mut listed = self.0.borrow_mut();
        let names = listed
            .entry(dir.to_owned())
            .or_insert_with(|| names_in(dir));
        let Some(twins) = names.get(&folded(name)) else {
            let is_short_name = style.is_windows() && name.as_encoded_bytes().contains(&b'~');
            return is_short_name
                .then(|| Some(dirs::real(&dir.join(name)).file_name()?.to_owned()))?;
        };
        if twins.iter().any(|twin| twin == name) {
            return None;
        }
        let is_imitated = matches!(style, PathStyle::Windows(Drives::Below(_)));
        let is_same_file = is_imitated || dir.join(name).symlink_metadata().is_ok();
        is_same_file.then(|| twins[0].clone())
    }
}
