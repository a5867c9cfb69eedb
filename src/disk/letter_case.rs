//! A name as the disk has it, where the disk takes any letter case, or as on a Mac either form of Unicode. Guards can
//! then compare paths exactly.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use crate::base::path_style::{Drives, Folding};
use crate::base::{PathStyle, dirs};

/// A directory's names, each under its folded form.
type Folded = HashMap<String, Vec<OsString>>;

#[derive(Default)]
pub(super) struct Names {
    listed: RefCell<HashMap<PathBuf, Folded>>,
    /// What the system has answered for each path.
    asked: RefCell<HashMap<PathBuf, Option<OsString>>>,
}

fn folded(style: PathStyle, name: &OsStr) -> String {
    let name = name.to_string_lossy().to_lowercase();
    if style.is_mac() {
        name.nfc().collect()
    } else {
        name
    }
}

fn names_in(style: PathStyle, dir: &Path) -> Folded {
    let mut names = Folded::new();
    for entry in dir.read_dir().into_iter().flatten().flatten() {
        let name = entry.file_name();
        names.entry(folded(style, &name)).or_default().push(name);
    }
    names
}

impl Names {
    /// `None` where `name` is right as it is, or names nothing.
    pub(super) fn on_disk(&self, style: PathStyle, dir: &Path, name: &OsStr) -> Option<OsString> {
        match style {
            PathStyle::Mac(Folding::ByTheDisk) => self.by_asking(dir.join(name)),
            PathStyle::Mac(Folding::Imitated) => self
                .by_asking(dir.join(name))
                .or_else(|| self.by_listing(style, dir, name)),
            _ if style.may_ignore_case(dir) => self.by_listing(style, dir, name),
            _ => None,
        }
        .filter(|own| own != name)
    }

    /// macOS resolves a path to the disk's own spelling. Listing a folder such as `~/Documents` instead would make it ask
    /// the person for leave, and the hook would wait for their answer.
    fn by_asking(&self, path: PathBuf) -> Option<OsString> {
        let ask = |path: &PathBuf| {
            let is_link = path.symlink_metadata().ok()?.is_symlink();
            let own = if is_link {
                path.clone()
            } else {
                dirs::real(path)
            };
            own.file_name().map(OsStr::to_owned)
        };
        self.asked
            .borrow_mut()
            .entry(path)
            .or_insert_with_key(ask)
            .clone()
    }

    fn by_listing(&self, style: PathStyle, dir: &Path, name: &OsStr) -> Option<OsString> {
        let mut listed = self.listed.borrow_mut();
        let names = listed
            .entry(dir.to_owned())
            .or_insert_with(|| names_in(style, dir));
        let Some(twins) = names.get(&folded(style, name)) else {
            let is_short_name = style.is_windows() && name.as_encoded_bytes().contains(&b'~');
            return is_short_name
                .then(|| Some(dirs::real(&dir.join(name)).file_name()?.to_owned()))?;
        };
        if twins.iter().any(|twin| twin == name) {
            return None;
        }
        let is_imitated = matches!(
            style,
            PathStyle::Windows(Drives::Below(_)) | PathStyle::Mac(Folding::Imitated)
        );
        let is_same_file = is_imitated || dir.join(name).symlink_metadata().is_ok();
        is_same_file.then(|| twins[0].clone())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mac_lists_no_folder_to_resolve_a_name() {
        let (home, names) = (tempfile::tempdir().unwrap(), Names::default());
        std::fs::create_dir(home.path().join("notes")).unwrap();
        for name in ["notes", "absent"] {
            let style = PathStyle::Mac(Folding::ByTheDisk);
            assert_eq!(names.on_disk(style, home.path(), name.as_ref()), None);
        }
        assert!(names.listed.borrow().is_empty());
    }
}
