//! A cancelled check keeps its finished work, and changes no later result.

mod support;

use std::path::Path;
use std::sync::Arc;

use finalint_analyzer::{Cancellation, Report, Session, Sources, Unreadable};
use support::case::{self, Case, Files};
use support::session::{Texts, session};

const OWNER: &str = "pub struct Text(*mut u8);
    impl Drop for Text { fn drop(&mut self) { unsafe { libc::free(self.0.cast()) } } }";

const LEAK: &str = r#"unsafe extern "C" { fn renew(text: *mut *mut std::ffi::c_char); }
pub fn run() {
    unsafe {
        let text = cvol::Vol::new(libc::strdup(c"a".as_ptr()));
        text.set_final(libc::free);
        renew(text.address().get());
    }
}
"#;

/// A package whose one finding has a fix.
fn leak() -> Case {
    let c = ("renew.c".into(), "void renew(char **text) { *text = strdup(*text); }".to_owned());
    Case::single("leak".to_owned(), LEAK.to_owned(), Files::from([c]))
}

fn finish(session: &mut Session, case: &Case) -> Report {
    session.check_without_fixes(&Texts(case), &Cancellation::default()).unwrap()
}

/// Stops the check later each time, until it gets to its end.
fn finish_in_pieces(session: &mut Session, case: &Case) -> Report {
    let mut tokens = std::iter::successors(Some(1), |points| Some(points + points / 2 + 1)).map(Cancellation::after);
    tokens.find_map(|token| session.check_without_fixes(&Texts(case), &token).ok()).unwrap()
}

/// Checks the case, the case without its first marked line, and the case again.
fn differences(case: &Case) -> Vec<String> {
    let (mut edited, text) = (case.clone(), &case.files[&case.root]);
    let marked = text.lines().find(|line| line.contains("//~")).unwrap_or_default();
    edited.files.insert(case.root.clone(), text.replacen(marked, "", 1));
    let (mut stopped, mut differences) = (session(case), Vec::new());
    for (case, other) in [(case, &edited), (&edited, case), (case, &edited)] {
        let (resumed, fresh) = (finish_in_pieces(&mut stopped, case), finish(&mut session(case), case));
        differences.extend((resumed != fresh).then(|| format!("in pieces\n{resumed:?}\nbut afresh\n{fresh:?}")));
        // As in an editor, some text is replaced before its check ends.
        let _ = stopped.check_without_fixes(&Texts(other), &Cancellation::after(20));
    }
    differences
}

#[test]
fn a_check_that_is_stopped_again_and_again_ends_as_a_fresh_one_does() {
    support::check_all(case::all().into_iter().skip(1).step_by(3).collect(), differences);
}

#[test]
fn a_check_can_be_stopped_at_every_point() {
    let case = leak();
    let fresh = finish(&mut session(&case), &case);
    assert_eq!(fresh.findings.len(), 1);
    for points in 0.. {
        let mut session = session(&case);
        let first = session.check_without_fixes(&Texts(&case), &Cancellation::after(points));
        assert_eq!(finish(&mut session, &case), fresh, "after {points} points");
        if let Ok(report) = first {
            assert!(points > 10 && report == fresh, "it ended after {points} points with {report:?}");
            break;
        }
    }
}

#[test]
fn finished_work_is_kept() {
    let function = |n| format!("pub fn clear{n}(text: &mut Text) {{ text.0 = std::ptr::null_mut() }}\n");
    let case = Case::single("many".to_owned(), (0..200).map(function).collect::<String>() + OWNER, Files::new());
    let mut session = session(&case);
    // No attempt is long enough to do half of the functions, so the check ends only if they add up.
    let attempt = |number| Some((number, session.check_without_fixes(&Texts(&case), &Cancellation::after(100)).ok()?));
    let (attempts, report) = (1..200).find_map(attempt).expect("some attempt ends");
    assert!(attempts > 2);
    assert_eq!(report.findings.len(), 200);
}

/// C is read when a call first asks for it, which is in the middle of a check.
struct CancelsAtC<'a>(Texts<'a>, Cancellation);

impl Sources for CancelsAtC<'_> {
    fn read(&self, path: &Path) -> Result<Arc<str>, Unreadable> {
        if path.ends_with("renew.c") {
            self.1.cancel();
        }
        self.0.read(path)
    }
}

#[test]
fn a_token_stops_the_check_that_has_it_and_no_other() {
    let (case, token) = (leak(), Cancellation::default());
    let mut session = session(&case);
    assert!(session.check_without_fixes(&CancelsAtC(Texts(&case), token.clone()), &token).is_err());
    assert_eq!(session.check(&Texts(&case)).findings.len(), 1);
    assert!(session.check_without_fixes(&Texts(&case), &token).is_err());
}

#[test]
fn there_is_no_picture_of_older_text_after_a_cancelled_check() {
    let mut case = leak();
    let mut session = session(&case);
    let finding = finish(&mut session, &case).findings.remove(0);
    assert!(session.picture(&Texts(&case), &finding).is_some());
    case.files.insert(case.root.clone(), LEAK.replace("let text", "let  text"));
    assert!(session.check_without_fixes(&Texts(&case), &Cancellation::after(2)).is_err());
    assert!(session.picture(&Texts(&case), &finding).is_none());
}

#[test]
fn a_fix_is_made_when_asked_for_and_only_for_the_present_text() {
    let (mut case, never) = (leak(), Cancellation::default());
    let expected = session(&case).check(&Texts(&case)).findings.remove(0).fix;
    assert!(expected.is_some());
    let mut session = session(&case);
    let finding = finish(&mut session, &case).findings.remove(0);
    assert_eq!(finding.fix, None);
    assert!(session.fix(&Texts(&case), &finding, &Cancellation::after(5)).is_err());
    assert_eq!(session.fix(&Texts(&case), &finding, &never), Ok(expected));

    case.files.insert(case.root.clone(), LEAK.replace("renew(text.address", " renew(text.address"));
    assert_eq!(session.fix(&Texts(&case), &finding, &never), Ok(None));
}
