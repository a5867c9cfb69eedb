//! Which names of variables, settings and flags say that their value is a secret.

use super::text::{self, among};

const SECRET_WORDS: &str = "secret secrets token password passwd pass pwd passphrase key apikey \
    credential credentials auth authtoken pat salt pgpassword cookie";
/// A name that ends in one of these describes a secret without being it.
const DESCRIBING_WORDS: &str = "file path dir url uri host port name user username type sock \
    enabled length ttl expiry expires timeout header prefix provider domain method mode limit \
    count region issuer audience algorithm helper";

pub fn names_a_secret(name: &str) -> bool {
    let words = text::name_words(name);
    let has = |list: &str| words.iter().any(|word| among(word, list));
    let describes = words
        .last()
        .is_some_and(|last| among(last, DESCRIBING_WORDS))
        || among(name, "PWD OLDPWD GPG_KEY");
    has(SECRET_WORDS)
        && !describes
        && !has("public publishable")
        && !name.starts_with("GIT_CONFIG_KEY")
}

/// Whether `name` may as well be the key of a table, a sort or an object.
pub fn names_only_a_key(name: &str) -> bool {
    const KINDS_OF_SECRET_KEY: &str =
        "api access private signing encryption master license app client account";
    let words = text::name_words(name);
    let says_more = |word: &String| {
        word != "key" && (among(word, SECRET_WORDS) || among(word, KINDS_OF_SECRET_KEY))
    };
    !words.iter().any(says_more)
}
