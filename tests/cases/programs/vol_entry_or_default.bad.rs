//! `or_default` picks a `Default` that puts a finaliser on the runtime's own storage.
use cvol::Vol;
use std::collections::BTreeMap;
use std::ffi::c_char;

struct Group {
    title: Vol<*mut c_char>,
    members: usize,
}

impl Default for Group {
    fn default() -> Self {
        let title = Vol::from_c_str(c"untitled");
        unsafe { title.set_final(libc::free) }; //~ finalises-unowned
        Group { title, members: 0 }
    }
}

fn main() {
    let mut groups: BTreeMap<usize, Group> = BTreeMap::new();
    for word in "the quick brown fox".split(' ') {
        groups.entry(word.len()).or_default().members += 1;
    }
    for (length, group) in &groups {
        println!("{length}: {:?} has {}", unsafe { group.title.to_c_string() }, group.members);
    }
}
