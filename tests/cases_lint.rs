//! The lint reports exactly what the markers of each example and case say.

mod support;

use support::{case, check_all, lint};

#[test]
fn examples_are_reported_as_marked() {
    check_all(case::examples(), lint::mistakes);
}

#[test]
fn cases_are_reported_as_marked() {
    check_all(case::all(), lint::mistakes);
}

#[test]
fn the_size_of_a_package_changes_no_finding() {
    let mut cases = case::all();
    for case in &mut cases {
        *case.files.get_mut(&case.root).unwrap() += &format!("/* {} */\n", "padding ".repeat(10_000));
    }
    check_all(cases, lint::mistakes);
}

#[test]
fn a_step_is_no_primary_location_and_belongs_to_one_finding() {
    let mistakes = |marks: [&str; 4]| {
        let [used, made, other_used, other_made] = marks.map(|mark| mark.replace("RULE", "use-after-finalise"));
        let source = format!(
            "struct Text(*mut i8);
            impl Drop for Text {{ fn drop(&mut self) {{ unsafe {{ libc::free(self.0.cast()) }} }} }}
            pub fn first() {{ let raw = Text(unsafe {{ libc::malloc(1).cast() }}).0; {made}
                unsafe {{ libc::puts(raw) }}; }} {used}
            pub fn second() {{ let raw = Text(unsafe {{ libc::malloc(1).cast() }}).0; {other_made}
                unsafe {{ libc::puts(raw) }}; }} {other_used}"
        );
        lint::mistakes(&case::Case::single("markers".to_owned(), source, case::Files::new()))
    };
    assert_eq!(mistakes(["//~| RULE #a", "//~ RULE #a", "//~| RULE #b", "//~ RULE #b"]), [""; 0]);
    assert_eq!(
        mistakes(["//~| RULE #b", "//~ RULE #a", "", "//~ RULE #b"]),
        ["case.rs:5: the trace of use-after-finalise misses case.rs:4"]
    );
    assert_eq!(mistakes(["//~ RULE", "", "", "//~ RULE"])[0], "case.rs:4: missed use-after-finalise");
}
