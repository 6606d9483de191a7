//! Runs a case under a memory checker, which knows nothing of the lint.

use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use finalint_rules::Rule;

use super::build::{self, Program};
use super::case::Case;

#[derive(Clone, Copy)]
pub(crate) enum Checker {
    /// gcc's libasan, preloaded into an ordinary build. It sees a stale read only inside libc.
    Sanitizer,
    Valgrind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Fault {
    Leak,
    /// A second free, or a free of what was never allocated.
    InvalidFree,
    UseAfterFree,
    /// The checking allocator of `lifecycle/` got a block that it did not make, or with another size.
    MismatchedFree,
    /// The program does something else once the optimiser reuses the place of a dead variable.
    UseAfterScope,
}

const ANY_FAULT: &[Fault] = &[Fault::Leak, Fault::InvalidFree, Fault::UseAfterFree];

/// What one execution showed.
pub(crate) struct Run {
    pub(crate) faults: Vec<Fault>,
    pub(crate) succeeded: bool,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Run {
    pub(crate) fn is_clean(&self) -> bool {
        self.succeeded && self.faults.is_empty()
    }
}

static SANITIZER: LazyLock<String> = LazyLock::new(|| {
    let path = build::output(Command::new("gcc").arg("-print-file-name=libasan.so")).unwrap();
    assert!(Path::new(path.trim()).is_absolute(), "gcc has no libasan.so");
    path.trim().to_owned()
});

impl Checker {
    /// Compiles and runs a case.
    pub(crate) fn run(self, case: &Case) -> Result<Run, String> {
        let mut run = self.execute(case, &build::compile(case)?)?;
        if case.is_also_run_optimised() {
            let optimised = self.execute(case, &build::compile_with(case, &["-Copt-level=2"])?)?;
            let differs = run.is_clean() && (!optimised.is_clean() || optimised.stdout != run.stdout);
            // Valgrind also sees the place being reused by a later call.
            if differs || run.stderr.contains("uninitialised byte(s)") && run.stderr.contains("thread 1's stack") {
                run.faults.push(Fault::UseAfterScope);
            }
        }
        Ok(run)
    }

    fn execute(self, case: &Case, program: &Program) -> Result<Run, String> {
        let mut command;
        match self {
            Checker::Sanitizer => {
                command = Command::new(program.path());
                command.env("LD_PRELOAD", &*SANITIZER).env("ASAN_OPTIONS", "symbolize=0");
                // A dead copy of a pointer on the stack would hide a leak.
                command.env("LSAN_OPTIONS", "use_stacks=0:use_registers=0");
            }
            Checker::Valgrind => {
                command = Command::new("valgrind");
                command.args(["--quiet", "--error-exitcode=99", "--read-inline-info=no", "--leak-check=full"]);
                command.args(["--show-leak-kinds=definite", "--errors-for-leak-kinds=definite"]);
                // Otherwise glibc drops the environment at exit, and what that holds seems lost.
                if case.files[&case.root].contains("putenv") {
                    command.arg("--run-libc-freeres=no");
                }
                // GLib's own allocator would hide its blocks.
                command.arg(program.path()).env("G_SLICE", "always-malloc");
            }
        }
        command.env("LD_LIBRARY_PATH", program.library_path());
        let output =
            command.output().map_err(|error| format!("cannot run {}: {error}", command.get_program().display()))?;
        let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
        let mut faults: Vec<_> =
            self.signs().iter().filter(|(sign, _)| stderr.contains(sign)).map(|&(_, fault)| fault).collect();
        // Asked to free a literal, the sanitizer crashes as it marks the read-only block.
        let crashed_inside = |line: &str| line.contains("AddressSanitizer: SEGV (") && line.contains("libasan");
        if stderr.contains("caused by a WRITE") && stderr.lines().any(crashed_inside) {
            faults.push(Fault::InvalidFree);
        }
        if stderr.contains("checking allocator: mismatched release") {
            faults.push(Fault::MismatchedFree);
        }
        // A descriptor is not memory, but in a debug build std notices a second close.
        if stderr.contains("owned file descriptor already closed") {
            faults = vec![Fault::InvalidFree];
        }
        let stdout = String::from_utf8_lossy(&output.stdout).into_owned();
        Ok(Run { faults, succeeded: output.status.success(), stdout, stderr })
    }

    fn signs(self) -> &'static [(&'static str, Fault)] {
        match self {
            Checker::Sanitizer => &[
                ("detected memory leaks", Fault::Leak),
                ("attempting double-free", Fault::InvalidFree),
                ("which was not malloc()-ed", Fault::InvalidFree),
                ("heap-use-after-free", Fault::UseAfterFree),
            ],
            Checker::Valgrind => &[
                ("are definitely lost", Fault::Leak),
                ("Invalid free()", Fault::InvalidFree),
                ("Invalid read", Fault::UseAfterFree),
                ("Invalid write", Fault::UseAfterFree),
            ],
        }
    }

    /// Each way in which executing a case contradicts its markers.
    pub(crate) fn contradictions(self, case: &Case) -> Vec<String> {
        self.confirm(case).err().into_iter().collect()
    }

    fn confirm(self, case: &Case) -> Result<(), String> {
        let run = self.run(case)?;
        let required = case.markers().into_iter().filter(|marker| !marker.optional);
        let (repeats, memory): (Vec<_>, Vec<_>) =
            required.partition(|marker| marker.rule == Some(Rule::RepeatedFinaliser));
        for marker in &memory {
            let expected = marker.rule.map_or(ANY_FAULT, predicted);
            if !expected.iter().any(|fault| run.faults.contains(fault)) {
                return Err(format!(
                    "{} predicts one of {expected:?}, but the run shows {:?}\n{}",
                    marker.name(),
                    run.faults,
                    run.stderr
                ));
            }
        }
        if !memory.is_empty() {
            return Ok(());
        }
        if !run.is_clean() {
            return Err(format!("should be clean, but the run shows {:?}\n{}", run.faults, run.stderr));
        }
        for marker in repeats {
            // The earlier finaliser prints. It must be silent as written, and heard once the
            // marked registration is taken out.
            let mut control = case.clone();
            let source = control.files.get_mut(&marker.path).unwrap();
            let kept = (1..).zip(source.lines()).filter(|&(line, _)| line != marker.line);
            *source = kept.map(|(_, text)| format!("{text}\n")).collect();
            if !run.stdout.is_empty() || self.run(&control)?.stdout.is_empty() {
                return Err(format!("line {} does not discard an earlier finaliser", marker.line));
            }
        }
        Ok(())
    }
}

/// The faults of which a rule predicts at least one.
fn predicted(rule: Rule) -> &'static [Fault] {
    match rule {
        Rule::OverwrittenByCall | Rule::OverwrittenByAssignment => &[Fault::Leak, Fault::InvalidFree],
        // A destructor may read its argument before it frees it, and the sanitizer stops there.
        Rule::StaleAfterCall | Rule::DoubleFinalise | Rule::FinalisesUnowned => {
            &[Fault::InvalidFree, Fault::UseAfterFree]
        }
        Rule::UseAfterFinalise => &[Fault::UseAfterFree, Fault::UseAfterScope],
        Rule::NeverFinalised => &[Fault::Leak],
        // The wrong finaliser misses what the value holds, or reads it as something that it is not.
        Rule::WrongFinaliser => &[Fault::MismatchedFree, Fault::Leak, Fault::InvalidFree, Fault::UseAfterFree],
        // The case has a safe caller that does what the signature allows.
        Rule::OutlivesOwner => &[Fault::UseAfterFree],
        _ => panic!("{rule} predicts no memory fault"),
    }
}
