//! The rules that warn by default, in each format.

use crate::sandbox::*;

const RULES: [(usize, &str); 3] = [(3, "never-finalised"), (10, "wrong-finaliser"), (18, "outlives-owner")];

fn findings_but(left_out: &str) -> Vec<String> {
    let kept = RULES.iter().filter(|(_, rule)| *rule != left_out);
    kept.map(|(line, rule)| format!("src/lib.rs:{line} {rule}")).collect()
}

#[test]
fn they_fail_a_check_only_when_denied() {
    let sandbox = Sandbox::package(LIFECYCLE);
    assert_eq!(sandbox.findings(""), findings_but(""));
    sandbox.run("check").ends(0, "3 findings");
    for (_, rule) in RULES {
        sandbox.write("finalint.toml", format!("rules.{rule} = 'deny'"));
        sandbox.run("check").ends(1, "3 findings");
        sandbox.write("finalint.toml", format!("rules.{rule} = 'allow'"));
        assert_eq!(sandbox.findings(""), findings_but(rule));
    }
}

#[test]
fn a_comment_allows_each() {
    for (line, rule) in RULES {
        let code = LIFECYCLE.lines().nth(line - 1).unwrap();
        let library = LIFECYCLE.replace(code, &format!("{code} // finalint: allow({rule})"));
        assert_eq!(Sandbox::package(&library).findings(""), findings_but(rule));
    }
}

#[test]
fn each_format_calls_them_warnings() {
    let sandbox = Sandbox::package(LIFECYCLE);
    let print = |format: &str| sandbox.run(&format!("check --format {format}")).ends(0, "3 findings");
    let [drawn, concise, github] = ["text", "concise", "github"].map(|format| print(format).stdout);
    let (json, sarif) = (print("json").json(), &print("sarif").json()["runs"][0]);
    assert_eq!((concise.lines().count(), github.lines().count()), (3, 3));
    for (index, (line, rule)) in RULES.into_iter().enumerate() {
        let finding = &json["findings"][index];
        assert_eq!(finding["severity"], "warning");
        let headline = format!("warning[{rule}]: {}", text(&finding["message"]));
        assert!(drawn.contains(&headline) && concise.contains(&headline), "{drawn}{concise}");
        let annotation = github.lines().nth(index).unwrap();
        assert!(annotation.starts_with(&format!("::warning file=src/lib.rs,line={line},")), "{annotation}");

        let result = &sarif["results"][index];
        let described = &sarif["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize];
        assert_eq!([&result["ruleId"], &described["id"]], [rule; 2]);
        assert_eq!([&result["level"], &described["defaultConfiguration"]["level"]], ["warning"; 2]);
        assert_eq!(list(&result["codeFlows"][0]["threadFlows"][0]["locations"]).len(), list(&finding["trace"]).len());
    }
}

#[test]
fn a_help_of_several_lines_keeps_them_in_each_format() {
    let sandbox = Sandbox::package(LIFECYCLE);
    let report = sandbox.json("");
    let help = text(&report["findings"][2]["help"]);
    assert!(help.contains(":\n    fn misuse"), "{help}");
    assert!(help.ends_with(":\n    fn view<'owner>(&'owner self) -> &'owner CStr"), "{help}");
    for (command, line_end) in
        [("check", "\n       "), ("check --format github", "%0A"), ("explain src/lib.rs:18", "\n  ")]
    {
        let printed = sandbox.run(command).stdout;
        assert!(printed.contains(&help.replace('\n', line_end)), "{printed}");
    }
    let sarif = sandbox.run("check --format sarif").json();
    assert!(
        text(&sarif["runs"][0]["results"][2]["message"]["text"]).ends_with(&help.replace('{', "{{").replace('}', "}}"))
    );
}

#[test]
fn a_leak_s_trace_names_the_exit_that_loses_the_value_and_the_one_that_frees_it() {
    let report = Sandbox::package(LIFECYCLE).json("");
    let steps = list(&report["findings"][0]["trace"]).iter();
    assert_eq!(
        steps.map(|step| format!("{}: {}", step["line"], text(&step["message"]))).collect::<Vec<_>>(),
        [
            "3: the value comes from `strdup`",
            "5: another path releases it here",
            "4: `?` leaves early here, and loses it"
        ]
    );
}
